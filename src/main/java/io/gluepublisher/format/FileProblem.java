package io.gluepublisher.format;

import io.gluepublisher.error.ErrorCode;
import java.util.List;

/**
 * How one partition's files in S3 differ from those that were published.
 *
 * @param values none for an unpartitioned table, or for the table as a whole
 * @param example a file or, on a Hive table, its folder
 * @param isTotal every file of the partition is proved gone
 */
public record FileProblem(Kind kind, List<String> values, String example, boolean isTotal) {
  /** What has become of a file. */
  public enum Kind {
    MISSING,
    /** It is in Glacier or Deep Archive. */
    ARCHIVED,
    REWRITTEN,
    /** A Hive table reads it, and no publish has counted it. */
    GAINED
  }

  public FileProblem(Kind kind, List<String> values, Object example) {
    this(kind, values, example.toString(), false);
  }

  /** Refuses a rollback if a file that would return is not as it was. */
  public static void refuseRollback(List<FileProblem> problems) {
    for (FileProblem problem : problems) {
      String file = problem.example;
      throw switch (problem.kind) {
        case MISSING ->
            ErrorCode.ROLLBACK_REFUSED.reject(
                "%s, which the table showed before, is gone. If S3 has its version, remove the delete marker and roll back again; or publish a new export.",
                file.endsWith("/")
                    ? (problem.isTotal ? "every file in " : "a file in ") + file
                    : file);
        case ARCHIVED ->
            ErrorCode.ROLLBACK_REFUSED.reject(
                "%s, which the table showed before, is archived, and Athena would skip it. Copy it to a readable storage class, and publish it as a new export.",
                file);
        case REWRITTEN, GAINED ->
            ErrorCode.ROLLBACK_REFUSED.reject(
                "%s has been rewritten or stored again since the table showed it. Restore the earlier files and publish them as a new export. Give each export a folder of its own.",
                file.endsWith("/") || problem.kind == Kind.GAINED
                    ? "the folder " + file.substring(0, file.lastIndexOf('/') + 1)
                    : file);
      };
    }
  }
}
