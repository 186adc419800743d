package io.gluepublisher.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gluepublisher.schema.Type.Primitive;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decodes partition values from folder names, and normalizes them by their key's type. */
public final class PartitionValues {
  public static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
  private static final Pattern INTEGER = Pattern.compile("-?[0-9]+");
  private static final Pattern NUMBER =
      Pattern.compile("-?[0-9]+(\\.[0-9]+)?([eE][-+]?[0-9]{1,3})?");
  private static final Pattern DATE = Pattern.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}");
  private static final Pattern TIMESTAMP =
      Pattern.compile(DATE + " [0-9]{2}:[0-9]{2}:[0-9]{2}(\\.[0-9]{1,9})?");

  private PartitionValues() {}

  /** Percent-decodes once. A plus sign stays, and so do escapes that are not UTF-8. */
  public static String decode(String encoded) {
    return encoded.indexOf('%') < 0
        ? encoded
        : ESCAPES
            .matcher(encoded)
            .replaceAll(run -> Matcher.quoteReplacement(decodeRun(run.group())));
  }

  /** The key that a folder's name gives, if it is {@code key=value}. */
  public static Optional<String> keyOf(String folder) {
    int sign = folder.indexOf('=');
    return sign <= 0
        ? Optional.empty()
        : Optional.of(Field.normalize(decode(folder.substring(0, sign))));
  }

  private static String decodeRun(String run) {
    ByteBuffer bytes = ByteBuffer.wrap(HexFormat.of().parseHex(run.replace("%", "")));
    CharBuffer text = CharBuffer.allocate(run.length());
    CharsetDecoder decoder = UTF_8.newDecoder();
    while (decoder.decode(bytes, text, true).isError()) {
      text.put(run, bytes.position() * 3, bytes.position() * 3 + 3);
      bytes.get();
    }
    return text.flip().toString();
  }

  /** Whether some writer spells null so. */
  public static boolean mayMeanNull(String inFolder) {
    return Set.of(NULL, "NULL", "", "\\N").contains(inFolder);
  }

  public static boolean canBeKey(Type type) {
    return type instanceof Type.Decimal
        || (type instanceof Primitive primitive && primitive.compareTo(Primitive.STRING) <= 0);
  }

  /** The same text for equal values, such as 05 and 5. Empty if invalid for the type. */
  public static Optional<String> canonical(String stored, Type type) {
    if (stored.equals(NULL) || type == Primitive.STRING || !canBeKey(type)) {
      return Optional.of(stored);
    }
    try {
      return Optional.of(typed(stored, type).toString());
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return Optional.empty();
    }
  }

  private static Object typed(String value, Type type) {
    if (type instanceof Type.Decimal decimal) {
      BigDecimal number =
          new BigDecimal(matching(value, NUMBER))
              .setScale(decimal.scale(), RoundingMode.UNNECESSARY);
      return matching(
          number.precision() <= decimal.precision() ? number.toPlainString() : "", NUMBER);
    }
    return switch ((Primitive) type) {
      case TINYINT -> Byte.valueOf(matching(value, INTEGER));
      case SMALLINT -> Short.valueOf(matching(value, INTEGER));
      case INT -> Integer.valueOf(matching(value, INTEGER));
      case BIGINT -> Long.valueOf(matching(value, INTEGER));
      case FLOAT -> Float.valueOf(matching(value, NUMBER));
      case DOUBLE -> Double.valueOf(matching(value, NUMBER));
      case BOOLEAN -> matching(value.toLowerCase(Locale.ROOT), Pattern.compile("true|false"));
      case DATE -> LocalDate.parse(matching(value, DATE));
      case TIMESTAMP ->
          DateTimeFormatter.ISO_LOCAL_DATE_TIME
              .format(LocalDateTime.parse(matching(value, TIMESTAMP).replace(' ', 'T')))
              .replace('T', ' ');
      default -> value;
    };
  }

  private static String matching(String value, Pattern pattern) {
    if (!pattern.matcher(value).matches()) {
      throw new IllegalArgumentException();
    }
    return value;
  }

  /**
   * The forms in which a new partition's value may be stored, so that a later export can look it up
   * by each. Months and days come with and without a leading zero.
   */
  public static List<String> storedForms(String canonical, Type type) {
    boolean isDigit =
        type instanceof Primitive primitive && primitive.isInteger() && canonical.length() == 1;
    return isDigit ? List.of(canonical, "0" + canonical) : List.of(canonical);
  }
}
