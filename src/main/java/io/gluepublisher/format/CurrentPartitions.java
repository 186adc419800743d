package io.gluepublisher.format;

import io.gluepublisher.aws.glue.PartitionReader;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.StorageFormat;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.PartitionedScan;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.StateCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's partitions from Glue: all of them or, at a cost that ignores the table's size,
 * only an export's.
 */
final class CurrentPartitions {
  private final FormatContext context;
  private final CurrentTable table;
  private final TableFormat format;
  private @Nullable List<CatalogPartition> all;
  private final Map<List<String>, CatalogPartition> matched = new LinkedHashMap<>();
  private final List<CatalogPartition> unmatched = new ArrayList<>();
  private boolean haveColumns;

  CurrentPartitions(FormatContext context, CurrentTable table, TableFormat format) {
    this.context = context;
    this.table = table;
    this.format = format;
  }

  CurrentTable table() {
    return table;
  }

  List<CatalogPartition> all(boolean withColumns) {
    if (all == null || (withColumns && !haveColumns)) {
      all = table.definition().keys().isEmpty() ? List.of() : reader().readAll(withColumns);
      haveColumns = withColumns;
    }
    return all;
  }

  private PartitionReader reader() {
    return context.aws().partitionsOf(table.name(), table.definition());
  }

  /** Sorts partitions into {@link #matched} and {@link #unmatched}. */
  void readFor(TableRequest request, PartitionedScan export, boolean needsAll) {
    List<CatalogPartition> found;
    if (needsAll || table.definition().keys().isEmpty()) {
      found = all(request.settings().force() || table.state().columns().partitionsBehind());
    } else {
      found =
          reader()
              .readByValues(
                  Stream.concat(
                          export.partitions().stream().map(export::spellingsOf),
                          request.alsoReplaced().stream().map(export::spellingsOf))
                      .flatMap(List::stream)
                      .distinct()
                      .toList());
      haveColumns = true;
    }
    matched.clear();
    unmatched.clear();
    boolean hasSameKeys = table.keys().names().equals(export.keys().names());
    for (CatalogPartition partition : found) {
      Optional<List<String>> values =
          hasSameKeys ? export.canonical(partition.values()) : Optional.empty();
      if (values.isEmpty() || matched.putIfAbsent(values.get(), partition) != null) {
        unmatched.add(partition);
      }
    }
  }

  /** By canonical values. */
  Map<List<String>, CatalogPartition> matched() {
    return matched;
  }

  /** Those that do not fit the export's keys, and duplicates such as 01 beside 1. */
  List<CatalogPartition> unmatched() {
    return unmatched;
  }

  boolean haveColumns() {
    return haveColumns;
  }

  /** Everything that the table shows in this format, by its values in Glue. */
  Map<List<String>, PartitionState> states(boolean withColumns) {
    Map<List<String>, PartitionState> states = new LinkedHashMap<>();
    Optional.ofNullable(wholeTable()).ifPresent(whole -> states.put(GlueTable.WHOLE_TABLE, whole));
    for (CatalogPartition partition : all(withColumns)) {
      Optional.ofNullable(stateOf(partition))
          .ifPresent(state -> states.put(partition.values(), state));
    }
    return states;
  }

  /**
   * Null for a partition in another format: a conversion left it behind, so its rows are ignored.
   */
  @Nullable PartitionState stateOf(@Nullable CatalogPartition partition) {
    if (partition == null
        || partition.storage().format().isSymlink() != StorageFormat.of(format).isSymlink()) {
      return null;
    }
    Map<String, String> parameters = partition.parameters();
    if (context.mayStartAgain()) {
      parameters = new HashMap<>(parameters);
      StateCodec.removeDamaged(parameters, Map.of(StateCodec.STATE, PartitionWatermarks.class));
    }
    return PartitionState.of(partition.storage().location(), parameters);
  }

  /** Null unless the table exists, is unpartitioned and has this format. */
  @Nullable PartitionState wholeTable() {
    TableDefinition definition = table.definition();
    if (!table.exists() || !definition.keys().isEmpty() || !table.state().format().equals(format)) {
      return null;
    }
    return table.isOurs()
        ? PartitionState.of(definition, table.state())
        : PartitionState.at(definition.storage().location());
  }
}
