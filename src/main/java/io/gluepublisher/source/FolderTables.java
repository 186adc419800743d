package io.gluepublisher.source;

import static java.util.Comparator.comparing;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.Settings;
import io.gluepublisher.config.TableLayout;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.source.export.IncrementalRun;
import io.gluepublisher.source.export.TableFolder;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a folder's keys say of its tables. Each file that may have rows is in exactly one table or
 * one leftover, unless the catalog has several tables at its location.
 */
record FolderTables(List<Table> tables, List<Leftover> leftovers) {
  /**
   * One table, and the files that are its own if they prove to be Parquet.
   *
   * @param refusal set where the files can mean two things
   * @param laterRuns those of its runs that were stored after the marker
   */
  record Table(
      TableFolder folder,
      List<StoredObject> files,
      @Nullable PublishException refusal,
      Set<IncrementalRun> laterRuns) {
    S3Uri location() {
      return folder.location();
    }
  }

  /** Files that join no table, the folder or file to name for them, and why. */
  record Leftover(Kind kind, S3Uri uri, String reason, List<StoredObject> files) {}

  /** What becomes of a leftover. */
  enum Kind {
    /** It is listed as ignored. */
    IGNORED,
    /** The same, if it is Parquet. */
    HIDDEN,
    /**
     * The same, with the setting that would publish it. A folder that has no table is refused for
     * it.
     */
    UNCLEAR,
    /** It lies in a table's folder, whose scan names it, or a setting excludes it. */
    UNNAMED
  }

  /**
   * Makes no call, and gives the same for the same keys in any order.
   *
   * @param marker the file that announced the folder; null if it is published by hand
   */
  static FolderTables of(
      S3Uri listed,
      Collection<StoredObject> objects,
      @Nullable StoredObject marker,
      Settings settings,
      @Nullable TableLayout layout) {
    List<StoredObject> sorted =
        objects.stream()
            .filter(object -> marker == null || !object.uri().equals(marker.uri()))
            .sorted(comparing(StoredObject::uri))
            .toList();
    return new RunChains(new TableGrouping(listed, settings, layout).group(sorted), marker).link();
  }
}
