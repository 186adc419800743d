package io.gluepublisher.format.hive;

import io.gluepublisher.context.PublishContext;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.format.ExpectedFiles;
import io.gluepublisher.format.FileVerifier;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.PartitionLocation;
import io.gluepublisher.format.RestoreRequest;
import io.gluepublisher.format.StoredLocations;
import io.gluepublisher.state.FileDigest;
import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.storage.S3Uri;
import io.gluepublisher.storage.StoredObject;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A Hive table's folders, with the digests and statistics of what they once contained. */
record StoredFolders(PublishContext context, PublishedTable table) implements StoredLocations {
  @Override
  public Map<List<String>, ExpectedFiles> expectedFiles(
      Map<List<String>, PartitionLocation> partitions, FolderListings listings) {
    Map<List<String>, ExpectedFiles> expected = new LinkedHashMap<>();
    Instant storedBy = table.filesStoredBy();
    partitions.forEach(
        (values, partition) ->
            folderOf(partition, storedBy).ifPresent(folder -> expected.put(values, folder)));
    return expected;
  }

  @Override
  public void requireIntact(List<Restored> partitions, RestoreRequest request) {
    FolderListings listings = new FolderListings();
    Instant storedBy = request.restored().filesStoredBy();
    FolderListings.Found found =
        listings.list(
            context,
            partitions.stream()
                .flatMap(partition -> folderOf(partition.earlier(), storedBy).stream())
                .map(ExpectedFiles.Folder::folder));
    Map<List<String>, ExpectedFiles> expected = new LinkedHashMap<>();
    for (Restored partition : partitions) {
      folderOf(partition.earlier(), storedBy)
          .map(
              folder ->
                  partition.append() == null
                      ? folder
                      : withoutAppend(folder, partition.append(), found.readIn(folder.folder())))
          .ifPresent(folder -> expected.put(List.of(partition.earlier().location()), folder));
    }
    RestoreRequest.requireNone(new FileVerifier(context, listings).check(expected));
  }

  /** The append's files may have been there already when the earlier export was published. */
  private static ExpectedFiles.Folder withoutAppend(
      ExpectedFiles.Folder earlier, PreviousRows.Append append, List<StoredObject> files) {
    FileDigest found = FileDigest.of(files.stream());
    if (!files.isEmpty() && found.plus(append.own()).equals(append.all())) {
      return new ExpectedFiles.Folder(earlier.folder(), found, Optional.empty(), null);
    }
    if (found.equals(append.all())
        || (earlier.digest() != null && found.count() > earlier.digest().count())) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the append's files lie in %s, and a Hive table shows every file in its folder. Move them out of it, and roll back again. Symlink and Iceberg tables need no such step.",
          earlier.folder());
    }
    return earlier;
  }

  private static Optional<ExpectedFiles.Folder> folderOf(
      PartitionLocation partition, @Nullable Instant storedBy) {
    return S3Uri.parse(partition.location())
        .map(
            uri ->
                new ExpectedFiles.Folder(
                    uri.asFolder(), partition.files(), partition.statistics(), storedBy));
  }
}
