package io.gluepublisher.source.export;

import io.gluepublisher.common.S3Uri;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Folders such as {@code 2025/12/10/}, which Firehose, DMS and Flink put below a table's.
 *
 * @param above the folder that contains them
 * @param keys a name for each level
 */
public record DateFolders(S3Uri above, List<String> keys) {
  private static final String YEAR = "(?:19|20)[0-9]{2}";
  private static final String PART = "[0-9]{1,2}/";
  private static final String DATE =
      YEAR + "[-_]?[01][0-9](?:[-_]?[0-3][0-9](?:[-_T]{0,2}[0-2][0-9])?)?/";

  private record Form(Pattern end, List<String> keys) {
    Form(String end, String... keys) {
      this(Pattern.compile("(?s)(.*?/|)(" + end + ")"), List.of(keys));
    }
  }

  private static final List<Form> FORMS =
      List.of(
          new Form(YEAR + "/(?:" + PART + "){2,4}", "year", "month", "day", "hour", "minute"),
          new Form(PART + YEAR + "/" + PART, "month", "year", "day"),
          new Form(YEAR + "/" + PART, "year", "month"),
          new Form(PART + PART + YEAR + "/", "day", "month", "year"),
          new Form(DATE + "(?:" + PART + ")?", "day", "hour"));

  /** The date folders that a folder's path ends with. A year alone may well name a table. */
  public static Optional<DateFolders> endingAt(S3Uri folder) {
    for (Form form : FORMS) {
      Matcher match = form.end.matcher(folder.key());
      if (match.matches() && !match.group(1).isEmpty()) {
        S3Uri above = folder.top().child(match.group(1));
        return Optional.of(
            new DateFolders(above, form.keys.subList(0, above.foldersTo(folder).size())));
      }
    }
    return Optional.empty();
  }
}
