package io.gluepublisher.format;

import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.storage.S3Uri;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a format that keeps its partitions in Glue checks and changes those that are published. */
public interface StoredLocations {
  /**
   * A partition that a rollback points at its earlier files.
   *
   * @param current null if the table no longer has it, or has it in another format
   */
  record Restored(
      PartitionLocation earlier,
      @Nullable PartitionLocation current,
      PreviousRows.@Nullable Append append) {}

  Map<List<String>, ExpectedFiles> expectedFiles(
      Map<List<String>, PartitionLocation> partitions, FolderListings listings);

  /** Refuses the rollback unless the earlier locations show the rows that they did. */
  void requireIntact(List<Restored> partitions, RestoreRequest request);

  /** The location without some appends' files. Only a format that lists its files has any. */
  default PartitionLocation without(PartitionLocation location, RestoreRequest request) {
    return location;
  }

  /** The metadata that a location consists of, if any. */
  default List<S3Uri> objectsOf(String location) {
    return List.of();
  }
}
