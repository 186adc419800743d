package io.gluepublisher.format;

import io.gluepublisher.common.Upload;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.TableParameters;
import io.gluepublisher.table.state.FileDigest;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableState;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a partition, or an unpartitioned table, points.
 *
 * @param statistics of the files there, if they are exact
 * @param files the digest of a Hive folder, if all its files are known
 * @param counted its rows as counted from export to export, where it has no statistics
 * @param uploads what must be written before the location shows the rows
 */
public record PartitionState(
    String location,
    Optional<BasicStatistics> statistics,
    PartitionWatermarks watermarks,
    @Nullable FileDigest files,
    @Nullable Long counted,
    List<Upload> uploads) {

  public static PartitionState of(String location, Map<String, String> parameters) {
    return new PartitionState(
        location,
        BasicStatistics.in(parameters),
        StateCodec.watermarks(parameters),
        FileDigest.in(parameters),
        countedIn(parameters),
        List.of());
  }

  /** The location of an unpartitioned table. */
  public static PartitionState of(TableDefinition table, TableState state) {
    return new PartitionState(
        table.storage().location(),
        BasicStatistics.in(table.parameters()),
        state.watermarks(),
        FileDigest.in(table.parameters()),
        countedIn(table.parameters()),
        List.of());
  }

  private static @Nullable Long countedIn(Map<String, String> parameters) {
    return BasicStatistics.in(parameters).isPresent() ? null : StateCodec.rows(parameters);
  }

  /** A location of which nothing else is known. */
  static PartitionState at(String location) {
    return new PartitionState(location, Optional.empty(), PartitionWatermarks.NONE);
  }

  static PartitionWatermarks watermarksOf(@Nullable PartitionState state) {
    return state == null ? PartitionWatermarks.NONE : state.watermarks;
  }

  public PartitionState(
      String location, Optional<BasicStatistics> statistics, PartitionWatermarks watermarks) {
    this(location, statistics, watermarks, null, null, List.of());
  }

  /** A partition that someone has added by hand may be waiting for its first file. */
  boolean hadFiles() {
    return files != null || statistics.isPresent() || !watermarks.isBlank();
  }

  public @Nullable Long rows() {
    return statistics.map(BasicStatistics::rows).orElse(counted);
  }

  /** A partition's parameters for this location, with those that people have added. */
  Map<String, String> parameters(Map<String, String> current) {
    Map<String, String> parameters = TableParameters.withoutOutdated(current);
    statistics.ifPresent(exact -> parameters.putAll(exact.parameters()));
    parameters.compute(
        StateCodec.STATE,
        (name, old) -> watermarks.isBlank() ? null : StateCodec.writeBare(watermarks));
    parameters.compute(StateCodec.ROWS, (name, old) -> Objects.toString(counted, null));
    parameters.compute(StateCodec.FILES, (name, old) -> files == null ? null : files.toString());
    return parameters;
  }
}
