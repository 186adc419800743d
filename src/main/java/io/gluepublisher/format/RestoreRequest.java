package io.gluepublisher.format;

import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.export.ExportVersion;
import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.state.PublishedTable;
import java.util.List;
import java.util.Set;

/**
 * What a rollback asks of a table's format.
 *
 * @param manifest that of the export that is taken back
 * @param restored the table's definition and state afterwards
 * @param removedAppends the exports whose files go as well, wherever the earlier rows have them
 * @param removedColumns the columns that go, though the earlier schema has them
 * @param exclusions today's, which no rollback lifts
 * @param verifies false for a rollback that has begun, and so must be finished
 */
public record RestoreRequest(
    String manifest,
    PublishedTable restored,
    PreviousRows rows,
    Set<ExportVersion> removedAppends,
    Set<String> removedColumns,
    ColumnExclusions exclusions,
    boolean verifies) {
  /** Refuses the rollback if a file that would return is not as it was. */
  public static void requireNone(List<FileProblem> problems) {
    for (FileProblem problem : problems) {
      String file = problem.example();
      throw switch (problem.kind()) {
        case MISSING ->
            ErrorCode.ROLLBACK_REFUSED.reject(
                "%s, which the table showed before, is gone. If S3 has its version, remove the delete marker and roll back again; or publish a new export.",
                file.endsWith("/")
                    ? (problem.isTotal() ? "every file in " : "a file in ") + file
                    : file);
        case ARCHIVED ->
            ErrorCode.ROLLBACK_REFUSED.reject(
                "%s, which the table showed before, is archived, and Athena would skip it. Copy it to a readable storage class, and publish it as a new export.",
                file);
        case REWRITTEN, GAINED ->
            rewritten(
                file.endsWith("/") || problem.kind() == FileProblem.Kind.GAINED
                    ? "the folder " + file.substring(0, file.lastIndexOf('/') + 1)
                    : file);
      };
    }
  }

  public static PublishException rewritten(Object file) {
    return ErrorCode.ROLLBACK_REFUSED.reject(
        "%s has been rewritten or stored again since the table showed it. Restore the earlier files and publish them as a new export. Give each export a folder of its own.",
        file);
  }
}
