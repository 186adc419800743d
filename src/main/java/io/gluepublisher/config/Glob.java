package io.gluepublisher.config;

import java.util.Arrays;
import java.util.Locale;

/** A case-insensitive pattern, in which {@code *} is any text and {@code ?} one character. */
public record Glob(String text) {
  public boolean hasWildcard() {
    return text.contains("*") || text.contains("?");
  }

  public boolean matches(String candidate) {
    int[] pattern = text.toLowerCase(Locale.ROOT).codePoints().toArray();
    int[] name = candidate.toLowerCase(Locale.ROOT).codePoints().toArray();
    int p = 0;
    int star = -1;
    int resumeAt = 0;
    // Only the last star is ever retried, so no pattern takes more than quadratic time.
    for (int n = 0; n < name.length; ) {
      if (p < pattern.length && pattern[p] == '*') {
        star = p++;
        resumeAt = n;
      } else if (p < pattern.length && (pattern[p] == '?' || pattern[p] == name[n])) {
        p++;
        n++;
      } else if (star >= 0) {
        p = star + 1;
        n = ++resumeAt;
      } else {
        return false;
      }
    }
    return Arrays.stream(pattern, p, pattern.length).allMatch(c -> c == '*');
  }
}
