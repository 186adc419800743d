package io.gluepublisher.source.export;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares the dates in the URIs of two exports. */
public final class PathDates {
  private static final String YEAR = "(?<![0-9])((?:19|20)[0-9]{2})";
  private static final String TIME =
      "(?:[T_ /-]{1,2}([0-2][0-9])(?:(?:[:_-]|%3A)?([0-5][0-9]))?(?:(?:[:_-]|%3A)?([0-5][0-9])(?:[.,][0-9]{1,9})?)?)?";

  /** Each has its groups from the year down. */
  private static final List<Pattern> FORMS =
      Stream.of(
              YEAR
                  + "/(?:\\w+=)?([01]?[0-9])/(?:\\w+=)?([0-3]?[0-9])(?:/(?:\\w+=)?([0-2][0-9]))?(?=/)",
              YEAR
                  + "[._-]([01]?[0-9])[._-]([0-3]?[0-9])(?:/(?:hour|hr|h)=([0-2]?[0-9])|"
                  + TIME
                  + ")(?![0-9])",
              YEAR
                  + "([01][0-9])([0-3][0-9])(?:([0-2][0-9])([0-5][0-9])?([0-5][0-9])?|"
                  + TIME
                  + ")(?![0-9])",
              YEAR + "(?:[._-]|/(?:\\w+=)?)([01][0-9])(?![0-9])",
              "(?<=[/=])" + YEAR + "(?=/)")
          .map(Pattern::compile)
          .toList();

  private PathDates() {}

  /** Whether the two differ only in their dates, and those of the first are earlier. */
  public static boolean isEarlierRun(String uri, String other) {
    List<String> own = new ArrayList<>();
    List<String> others = new ArrayList<>();
    return withoutDates(uri, own).equals(withoutDates(other, others))
        && !own.equals(others)
        && IntStream.range(0, own.size())
            .allMatch(at -> own.get(at).compareTo(others.get(at)) <= 0);
  }

  /** Adds each date to {@code dates}, as text that sorts by time. */
  private static String withoutDates(String uri, List<String> dates) {
    String left = uri;
    for (Pattern form : FORMS) {
      left =
          form.matcher(left)
              .replaceAll(
                  date -> {
                    dates.add(
                        IntStream.rangeClosed(1, date.groupCount())
                            .mapToObj(date::group)
                            .filter(Objects::nonNull)
                            .map(part -> part.length() == 1 ? "0" + part : part)
                            .collect(joining()));
                    return "\0";
                  });
    }
    return left;
  }
}
