package io.gluepublisher.format;

import io.gluepublisher.catalog.BasicStatistics;
import io.gluepublisher.catalog.TableDefinition;
import io.gluepublisher.plan.TableParameters;
import io.gluepublisher.state.FileDigest;
import io.gluepublisher.state.PartitionWatermarks;
import io.gluepublisher.state.StateCodec;
import io.gluepublisher.state.TableState;
import io.gluepublisher.storage.Upload;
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
public record PartitionLocation(
    String location,
    Optional<BasicStatistics> statistics,
    PartitionWatermarks watermarks,
    @Nullable FileDigest files,
    @Nullable Long counted,
    List<Upload> uploads) {

  public static PartitionLocation of(String location, Map<String, String> parameters) {
    return new PartitionLocation(
        location,
        BasicStatistics.in(parameters),
        StateCodec.watermarks(parameters),
        FileDigest.in(parameters),
        countedIn(parameters),
        List.of());
  }

  /** The location of an unpartitioned table. */
  public static PartitionLocation of(TableDefinition table, TableState state) {
    return new PartitionLocation(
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

  public PartitionLocation(
      String location, Optional<BasicStatistics> statistics, PartitionWatermarks watermarks) {
    this(location, statistics, watermarks, null, null, List.of());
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
        (name, old) -> watermarks.isBlank() ? null : StateCodec.write(watermarks));
    parameters.compute(StateCodec.ROWS, (name, old) -> Objects.toString(counted, null));
    parameters.compute(StateCodec.FILES, (name, old) -> files == null ? null : files.toString());
    return parameters;
  }
}
