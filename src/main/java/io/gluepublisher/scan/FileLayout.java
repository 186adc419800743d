package io.gluepublisher.scan;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.source.export.DeclaredKey;
import io.gluepublisher.source.export.ExportTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A table's files by partition. An unpartitioned table has one group, and an empty one none.
 *
 * @param root the folder that the table as a whole points at
 */
public record FileLayout(S3Uri root, List<String> keys, List<PartitionFiles> groups) {

  public static final String OUTSIDE_KEYS = "its folders do not fit the table's partition keys";

  /**
   * The files of one partition.
   *
   * @param folder its own folder, which contains them all if the table is partitioned
   */
  public record PartitionFiles(List<String> values, S3Uri folder, List<S3Uri> files) {
    /** The folder that a Hive table would read. Empty if the files are in several buckets. */
    public Optional<S3Uri> location(boolean keepsFolder) {
      boolean whole = files.isEmpty() || (keepsFolder && files.stream().allMatch(folder::contains));
      return whole ? Optional.of(folder) : S3Uri.commonFolder(files);
    }
  }

  public static FileLayout of(ExportTable table, List<S3Uri> files) {
    if (files.isEmpty()) {
      return new FileLayout(
          table.location(), table.keys().stream().map(DeclaredKey::name).toList(), List.of());
    }
    S3Uri sample =
        files.stream().filter(file -> !mayLackKeys(file, table)).findFirst().orElse(files.get(0));
    List<String> keys = keysOf(sample, table);
    Set<S3Uri> roots = new HashSet<>();
    Map<S3Uri, PartitionPath> byParent = new HashMap<>();
    Map<List<String>, PartitionFiles> groups = new LinkedHashMap<>();
    for (S3Uri file : files) {
      requireReadable(file);
      PartitionPath path =
          byParent.computeIfAbsent(file.parent(), unused -> pathOf(file, table, keys));
      if (!path.keys().equals(keys)) {
        throw ErrorCode.LAYOUT_INVALID.reject(
            "%s is under the keys %s, but %s under %s. Put all of a table's files under the same"
                + " keys.",
            file, path.keys(), sample, keys);
      }
      roots.add(path.root());
      PartitionFiles group =
          groups.computeIfAbsent(
              path.values(),
              values -> new PartitionFiles(values, path.folder(), new ArrayList<>()));
      if (!keys.isEmpty() && !group.folder().equals(path.folder())) {
        throw oneValueTwice(group.folder(), path.folder());
      }
      group.files().add(file);
    }
    S3Uri root = roots.size() == 1 ? roots.iterator().next() : table.location();
    return new FileLayout(root, keys, List.copyOf(groups.values()));
  }

  /**
   * The files that are under other keys than the table's, and that have no say in those: files with
   * no rows, and files in folders that engines skip.
   */
  public static Set<S3Uri> outsideKeys(
      ExportTable table, List<S3Uri> files, Predicate<S3Uri> hasNoRows) {
    Predicate<S3Uri> isHidden = file -> table.folderOf(file).isHiddenChild(file);
    List<S3Uri> doubtful = files.stream().filter(hasNoRows.or(isHidden)).toList();
    if (doubtful.isEmpty()) {
      return Set.of();
    }
    Comparator<S3Uri> bySay =
        Comparator.<S3Uri, Boolean>comparing(file -> mayLackKeys(file, table))
            .thenComparing(hasNoRows::test)
            .thenComparing(isHidden::test);
    List<String> keys = keysOf(Collections.min(files, bySay), table);
    return doubtful.stream()
        .filter(file -> !PartitionPath.isUnder(keys, file, table))
        .collect(toSet());
  }

  private static boolean mayLackKeys(S3Uri file, ExportTable table) {
    return PartitionPath.isNull(file, table) || PartitionPath.isLoneNull(file, table);
  }

  private static List<String> keysOf(S3Uri file, ExportTable table) {
    return PartitionPath.isNull(file, table)
            || (PartitionPath.isLoneNull(file, table) && table.keys().size() > 1)
        ? table.keys().stream().map(DeclaredKey::name).toList()
        : PartitionPath.of(file, table).keys();
  }

  /** The folder of a file's partition or, if its path names none, its own. */
  public static S3Uri folderOf(S3Uri file, ExportTable table) {
    try {
      return mayLackKeys(file, table) ? file.parent() : PartitionPath.of(file, table).folder();
    } catch (ExportRejectedException e) {
      return file.parent();
    }
  }

  /**
   * The values that a partition's folder spells, in a table with these keys. Empty if it is none of
   * that table's.
   */
  public static Optional<List<String>> valuesOf(
      S3Uri folder, ExportTable table, List<String> keys) {
    try {
      return Optional.of(pathOf(folder.child("file"), table, keys).values())
          .filter(values -> values.size() == keys.size());
    } catch (ExportRejectedException e) {
      return Optional.empty();
    }
  }

  private static PartitionPath pathOf(S3Uri file, ExportTable table, List<String> keys) {
    if (!PartitionPath.isNull(file, table)) {
      return PartitionPath.under(keys, file, table);
    }
    return PartitionPath.ofNull(file, table, keys)
        .orElseThrow(
            () ->
                ErrorCode.LAYOUT_INVALID.reject(
                    "%s is in a folder for null, but no partition key is left for it. Declare the key in partition_keys.",
                    file));
  }

  /** A table with no files still has a folder that engines read. */
  List<PartitionFiles> groupsOrRoot() {
    return groups.isEmpty() ? List.of(new PartitionFiles(List.of(), root, List.of())) : groups;
  }

  public static PublishException oneValueTwice(S3Uri one, S3Uri other) {
    return ErrorCode.LAYOUT_INVALID.reject(
        "%s and %s are two folders for one partition. Put their files in one folder.", one, other);
  }

  /** Refuses the paths under which engines silently find no rows. */
  public static void requireReadable(S3Uri uri) {
    String path = "/" + uri.key();
    if (path.contains("//")
        || path.contains("/./")
        || path.contains("/../")
        || path.chars().anyMatch(c -> c < ' ')) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "%s has an empty folder name (//), a . or .. folder, or a control character, and engines"
              + " would find no rows there. Store the files under a plain path.",
          uri);
    }
  }
}
