package io.gluepublisher.config;

import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as people write them: {@code 90m}, {@code 26h} and {@code 7d}. */
public final class Ages {

  private static final Pattern AGE = Pattern.compile("([0-9]{1,9})([mhHdD])");

  private Ages() {}

  /** {@code 1M} is refused, as it may mean a month. */
  static Optional<Duration> parse(String text) {
    Matcher age = AGE.matcher(text);
    if (!age.matches()) {
      return Optional.empty();
    }
    long count = Long.parseLong(age.group(1));
    return Optional.of(
        switch (age.group(2)) {
          case "m" -> Duration.ofMinutes(count);
          case "h", "H" -> Duration.ofHours(count);
          default -> Duration.ofDays(count);
        });
  }

  /** Rounded down, in the largest unit that still tells an hour's or a day's delay. */
  public static String text(Duration age) {
    if (age.toHours() < 2) {
      return Math.max(0, age.toMinutes()) + "m";
    }
    return age.toDays() < 3 ? age.toHours() + "h" : age.toDays() + "d";
  }
}
