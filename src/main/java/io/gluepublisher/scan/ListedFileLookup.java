package io.gluepublisher.scan;

import static java.util.stream.Collectors.groupingBy;

import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.s3.ObjectListing;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.source.export.WriteMode;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Looks up in S3 the files that a manifest lists and, where they matter, the files beside them. */
record ListedFileLookup(
    Services aws, TableListings listings, TableRequest request, boolean findsStrays) {

  /**
   * Where no other file matters, an append looks for just its own, however many earlier ones lie
   * beside them. {@code wanted} is sorted.
   */
  List<List<StoredObject>> listingsOf(List<S3Uri> wanted, FileLayout layout) {
    if (listsFolders(wanted)) {
      return aws.executor()
          .map(
              foldersToList(layout),
              folder -> listings.of(folder).all(within(folder, wanted), aws.executor()));
    }
    return aws.executor()
        .map(
            wanted.stream().collect(groupingBy(S3Uri::parent)).values().stream()
                .flatMap(files -> Lists.batches(files, ObjectListing.KEYS_PER_RANGE).stream())
                .toList(),
            files -> aws.storage().find(files.get(0).parent(), files));
  }

  /** Whether those listings have all the keys that start with a prefix. */
  Predicate<S3Uri> coverage(List<S3Uri> wanted, FileLayout layout) {
    List<S3Uri> folders = listsFolders(wanted) ? foldersToList(layout) : List.of();
    return prefix -> folders.stream().anyMatch(folder -> folder.contains(prefix));
  }

  private boolean listsFolders(List<S3Uri> wanted) {
    return findsStrays
        || request.mode() != WriteMode.APPEND
        || !wanted.stream().allMatch(request.table().location()::contains);
  }

  private static List<S3Uri> within(S3Uri folder, List<S3Uri> sorted) {
    int found = Collections.binarySearch(sorted, folder);
    return sorted.subList(found < 0 ? -found - 1 : found, sorted.size()).stream()
        .takeWhile(folder::contains)
        .toList();
  }

  /** A partial export lists only its own partitions, so its cost does not grow with the table. */
  private List<S3Uri> foldersToList(FileLayout layout) {
    if (layout.groups().isEmpty()) {
      return findsStrays && layout.keys().isEmpty()
          ? List.of(request.table().location())
          : List.of();
    }
    NavigableSet<S3Uri> folders = new TreeSet<>();
    for (FileLayout.PartitionFiles group : layout.groups()) {
      group
          .location(request.keepsFolders())
          .filter(location -> findsStrays && request.allowed().allows(location))
          .ifPresentOrElse(
              folders::add, () -> group.files().forEach(file -> folders.add(file.parent())));
    }
    if (request.isOverwrite()) {
      S3Uri.commonFolder(folders)
          .filter(layout.root()::contains)
          .filter(request.allowed()::allows)
          .ifPresent(folders::add);
    }
    return S3Uri.outermost(folders);
  }
}
