package io.gluepublisher.format;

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

  FileProblem(Kind kind, List<String> values, Object example) {
    this(kind, values, example.toString(), false);
  }
}
