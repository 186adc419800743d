package io.gluepublisher.format;

/** A published table, apart from any export. The methods read Glue and S3, and write nothing. */
public interface StoredTable {
  /** Compares the table with S3. */
  Verification verify(FolderListings listings);

  /** Lists the table's folders likewise, and works out what removes the lost files from it. */
  PrunePlan withoutMissingFiles(FolderListings listings);

  /** Works out what brings back the earlier rows, or throws ROLLBACK_REFUSED. */
  RestorePlan restore(RestoreRequest request);
}
