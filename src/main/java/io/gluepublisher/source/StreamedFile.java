package io.gluepublisher.source;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableLayout;
import io.gluepublisher.source.export.CommitLog;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.IncrementalRun;
import io.gluepublisher.source.export.RunFolders;
import io.gluepublisher.source.export.TableFolder;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a file's event concerns, by its path alone.
 *
 * @param path the file or, for a commit log, a name in the folder that the log covers
 */
public record StreamedFile(List<TableFolder> tables, S3Uri path) {
  private static final int MAX_KEYS = 8;

  /** With no tables for an object that cannot change a table's rows. */
  public static StreamedFile of(S3Uri uri, S3Uri route, SourceContext context) {
    S3Uri metadata = context.settings().metadataLocation();
    FileRole role = FileRole.ofPath(route, uri);
    // Hadoop's marker for a partition lies beside it, in the folder of all the others.
    if (uri.isFolder()
        || uri.key().endsWith("_$folder$")
        || (metadata != null && metadata.contains(uri) && !metadata.contains(route))
        || !(role.isCandidate() || role == FileRole.COMMIT_LOG)) {
      return new StreamedFile(List.of(), uri);
    }
    S3Uri path =
        role == FileRole.COMMIT_LOG
            ? CommitLog.of(uri).map(log -> log.root().child("file")).orElse(uri)
            : uri;
    TableLayout layout = context.layout();
    List<TableFolder> tables = layout != null ? byLayout(path, layout) : List.of(byPath(path));
    // LakeXpress's runs are linked by their manifests.
    return new StreamedFile(
        Lists.without(tables, table -> IncrementalRun.of(table.location()).isPresent()), path);
  }

  /** A folder for null stands for all the keys that remain, so a pattern does not match it. */
  private static List<TableFolder> byLayout(S3Uri file, TableLayout layout) {
    S3Uri folder = file.parent();
    boolean isNull = TableFolder.isNullPartition(folder) || TableFolder.isLoneNull(folder);
    return Stream.iterate(folder, deeper -> deeper.child(folder.name() + "/"))
        .limit(isNull ? MAX_KEYS : 1)
        .map(deeper -> layout.tablesOf(deeper.child(file.name())))
        .filter(tables -> !tables.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /**
   * Date folders are no table. Their listing shows whether they are part of the one above, as DMS's
   * changes are.
   */
  private static TableFolder byPath(S3Uri file) {
    TableFolder table =
        TableFolder.of(TableFolder.isNullPartition(file.parent()) ? file.parent() : file);
    return RunFolders.endingAt(table.location())
        .map(runs -> TableFolder.at(runs.above()))
        .orElse(table);
  }
}
