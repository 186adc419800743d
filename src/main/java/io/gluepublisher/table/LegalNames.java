package io.gluepublisher.table;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Makes database and table names legal. */
public final class LegalNames {
  /** Latin letters whose stroke or shape Unicode does not count as an accent. */
  private static final Map<Integer, String> STROKED =
      Map.of(0xf8, "o", 0x142, "l", 0x111, "d", 0x127, "h", 0x167, "t", 0x131, "i");

  private static final Pattern LATIN_ACCENTS = Pattern.compile("(?<=\\p{IsLatin})\\p{M}+");

  private LegalNames() {}

  public static String sanitize(String name) {
    String decomposed = Normalizer.normalize(name.toLowerCase(Locale.ROOT), Normalizer.Form.NFD);
    // Composing again keeps Hangul, kana and Cyrillic letters whole.
    String plain =
        Normalizer.normalize(LATIN_ACCENTS.matcher(decomposed).replaceAll(""), Normalizer.Form.NFC);
    StringBuilder legal = new StringBuilder();
    plain
        .codePoints()
        .forEach(
            c ->
                legal.append(
                    Character.isLetterOrDigit(c)
                        ? STROKED.getOrDefault(c, Character.toString(c))
                        : "_"));
    return legal.toString();
  }

  public static boolean isAscii(String name) {
    return name.chars().allMatch(c -> c < 0x80);
  }
}
