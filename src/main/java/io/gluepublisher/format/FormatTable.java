package io.gluepublisher.format;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.schema.Type;
import io.gluepublisher.table.plan.PartitionedScan;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.PartitionWatermarks;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One table in one format, for one attempt at a change. It reads Glue and S3, and writes nothing.
 */
public interface FormatTable {
  /** The columns that engines see. */
  Type.Struct schema();

  /** By canonical values, those of the export's partitions and, for an overwrite, of all. */
  Map<List<String>, PartitionWatermarks> watermarks(TableRequest request, PartitionedScan export);

  /** Works out the partitions and metadata files that carry out the change, or refuses it. */
  StagedChange stage(TableChange change);

  /** Refuses to leave this format if it holds rows that engines have changed. */
  default void requireOnlyExportsRows() {}

  /** Compares the table with S3. */
  Verification verify();

  /** The folders of the table's files, oldest first. This reads all of its metadata. */
  List<S3Uri> dataFolders();

  /**
   * For each wanted partition's values, a folder of its exported files; empty if an engine has
   * rewritten them all.
   */
  Map<List<String>, Optional<S3Uri>> partitionFolders(Predicate<List<String>> isWanted);

  /** Every object under {@code metadata_location} that the table reaches. */
  Set<S3Uri> metadata();
}
