package io.gluepublisher.source.export;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.error.PublishException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which files make up a table. */
public sealed interface TableContents {
  /** Every data file under the table's location. */
  record WholeFolder() implements TableContents {}

  /**
   * Exactly these files. With none, the table is empty.
   *
   * @param sharesFolder other exports may put other tables' files in the same folder
   */
  record Listed(List<S3Uri> files, boolean sharesFolder) implements TableContents {
    public Listed(List<S3Uri> files) {
      this(files, false);
    }
  }

  /**
   * No file was found. The table is empty, or its files have not arrived yet.
   *
   * @param sourceBytes its size in the source database, where even an empty table takes some pages
   */
  record NoFiles(long sourceBytes) implements TableContents {
    /** The largest size expected of a table that never had a row: empty pages and indexes. */
    private static final long NEW_TABLE_BYTES = 64 << 10;

    /** The largest size expected of a table whose rows were all deleted. */
    private static final long EMPTIED_TABLE_BYTES = 10 << 20;

    public boolean suggestsRows() {
      return sourceBytes > NEW_TABLE_BYTES;
    }

    public boolean provesRows() {
      return sourceBytes > EMPTIED_TABLE_BYTES;
    }
  }

  /**
   * Whatever is in the folders in which events have told of files. They are listed once the table
   * has been read.
   */
  record Touched(Set<S3Uri> folders, boolean sharesFolder) implements TableContents {}

  /**
   * Objects from a listing that was already made.
   *
   * @param candidates the table's files, if they prove to be Parquet
   * @param others what else in its folder matters: other tables' files, hidden files and commit
   *     logs
   * @param sharesFolder the table is named by its file. The others are then only a few.
   * @param refusal why the files may not be the table's rows. It stops no other table.
   * @param laterRuns LakeXpress's runs that lie beside these, and were stored after the manifest
   * @param folders for some partitions' folders that are published as a stream's are, those; else
   *     none
   */
  record Found(
      List<StoredObject> candidates,
      List<StoredObject> others,
      boolean sharesFolder,
      @Nullable PublishException refusal,
      Set<IncrementalRun> laterRuns,
      Set<S3Uri> folders)
      implements TableContents {
    public boolean isInFolders(S3Uri uri) {
      return folders.contains(uri) || uri.foldersAbove().anyMatch(folders::contains);
    }

    public Found requireClear() {
      if (refusal != null) {
        throw refusal;
      }
      return this;
    }
  }
}
