package io.gluepublisher.config;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.source.export.TableFolder;
import java.util.List;

/** Says which table a file belongs to, where a setting decides that. */
public interface TableLayout {
  /** Several only if they have one location. */
  List<TableFolder> tablesOf(S3Uri file);

  /** Whether the files of one folder can belong to different tables. */
  boolean namesFiles();

  /** The reason to give for a file that has no table. */
  String whyUnmatched();
}
