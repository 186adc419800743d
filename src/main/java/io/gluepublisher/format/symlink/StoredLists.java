package io.gluepublisher.format.symlink;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.context.PublishContext;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.format.ExpectedFiles;
import io.gluepublisher.format.FileVerifier;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.PartitionLocation;
import io.gluepublisher.format.RestoreRequest;
import io.gluepublisher.format.StoredLocations;
import io.gluepublisher.state.FileLedger;
import io.gluepublisher.state.PartitionWatermarks;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.storage.S3Uri;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a symlink table's lists with what S3 has. */
record StoredLists(PublishContext context, PublishedTable table, S3Uri root)
    implements StoredLocations {
  private ListFolders folders(int epoch) {
    return new ListFolders(context.storage(), root, epoch);
  }

  @Override
  public Map<List<String>, ExpectedFiles> expectedFiles(
      Map<List<String>, PartitionLocation> partitions, FolderListings listings) {
    FolderListings.Found lists =
        listings.list(
            context,
            Stream.concat(
                Stream.of(root),
                partitions.values().stream()
                    .map(partition -> folders(0).listOf(partition).parent())));
    List<List<String>> values = List.copyOf(partitions.keySet());
    Instant storedBy = table.filesStoredBy();
    List<ExpectedFiles> read =
        context
            .executor()
            .map(
                values,
                each -> {
                  PartitionLocation partition = requireNonNull(partitions.get(each));
                  S3Uri list = folders(0).listOf(partition);
                  return folders(0)
                      .read(partition)
                      .filter(
                          ledger ->
                              lists
                                  .get(list)
                                  .filter(
                                      object ->
                                          object.size() == ListFolders.textOf(ledger).length
                                              && !object.isArchived())
                                  .isPresent())
                      .map(ledger -> filesOf(ledger.files(), storedBy))
                      .orElseGet(() -> new ExpectedFiles.Unknown(list.parent().toString()));
                });
    Map<List<String>, ExpectedFiles> expected = new LinkedHashMap<>();
    IntStream.range(0, values.size()).forEach(at -> expected.put(values.get(at), read.get(at)));
    return expected;
  }

  private static ExpectedFiles filesOf(
      Map<String, FileLedger.Entry> files, @Nullable Instant storedBy) {
    List<ExpectedFiles.File> expected = new ArrayList<>();
    files.forEach(
        (file, entry) -> {
          FileLedger.Size size = entry.size();
          S3Uri.parse(file)
              .ifPresent(
                  uri ->
                      expected.add(
                          new ExpectedFiles.File(
                              uri,
                              object ->
                                  size.checksum() == 0
                                      ? object.size() == size.bytes()
                                          && !object.isStoredAfter(storedBy)
                                      : FileLedger.Size.of(size.rows(), object).equals(size))));
        });
    return new ExpectedFiles.Listed(expected);
  }

  @Override
  public void requireIntact(List<Restored> partitions, RestoreRequest request) {
    ListFolders folders = folders(request.restored().state().history().epoch());
    Map<String, FileLedger.Entry> returning = new ConcurrentSkipListMap<>();
    context
        .executor()
        .forEach(
            partitions,
            partition -> {
              FileLedger earlier =
                  folders
                      .read(partition.earlier())
                      .filter(ledger -> folders.isIntact(ledger, partition.earlier()))
                      .orElseThrow(
                          () ->
                              ErrorCode.ROLLBACK_REFUSED.reject(
                                  "the symlink list in %s, which the table showed before, is gone. Restore it, or publish a new export.",
                                  partition.earlier().location()));
              FileLedger current =
                  Optional.ofNullable(partition.current())
                      .flatMap(folders::read)
                      .orElse(FileLedger.EMPTY);
              earlier
                  .without(request.removedAppends())
                  .files()
                  .forEach(
                      (file, entry) -> {
                        FileLedger.Entry now = current.files().get(file);
                        if (now == null || !now.size().equals(entry.size())) {
                          returning.put(file, entry);
                        }
                      });
            });
    RestoreRequest.requireNone(
        new FileVerifier(context, new FolderListings())
            .check(Map.of(List.of(), filesOf(returning, request.restored().filesStoredBy()))));
  }

  @Override
  public PartitionLocation without(PartitionLocation location, RestoreRequest request) {
    PartitionWatermarks before = location.watermarks();
    ListFolders folders = folders(request.restored().state().history().epoch());
    FileLedger all = folders.require(location);
    FileLedger left = all.without(request.removedAppends());
    return left.equals(all)
        ? location
        : folders.create(
            left,
            new PartitionWatermarks(
                before.epoch(), before.replaced(), left.newestAfter(before.replaced()), null));
  }

  @Override
  public List<S3Uri> objectsOf(String location) {
    return folders(0).objectsOf(location);
  }
}
