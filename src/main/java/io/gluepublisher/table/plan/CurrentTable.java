package io.gluepublisher.table.plan;

import io.gluepublisher.config.TableRequest;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.HiveTypes;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.Type;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.OlderState;
import io.gluepublisher.table.state.Ordering;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableOrder;
import io.gluepublisher.table.state.TableState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The table that an operation is about to change.
 *
 * @param table null if there is none yet
 * @param state with the setting {@code reset} already applied
 * @param isOurs false for a new table and for one that is being taken over
 * @param isReplay this export is published already, and is only being compared again
 * @param schema the columns that engines see
 * @param watermarks by canonical values, of the export's partitions and, for an overwrite, of all
 */
public record CurrentTable(
    TableName name,
    @Nullable CatalogTable table,
    TableState state,
    boolean isOurs,
    boolean isReplay,
    Type.Struct schema,
    Map<List<String>, PartitionWatermarks> watermarks)
    implements Precheck {
  public static CurrentTable of(PublishedTable table) {
    return of(table.name(), table.table(), table.state(), true, false);
  }

  public static CurrentTable of(
      TableName name,
      @Nullable CatalogTable table,
      TableState state,
      boolean isOurs,
      boolean isReplay) {
    List<CatalogColumn> columns =
        table == null ? List.of() : table.definition().storage().columns();
    return new CurrentTable(
        name, table, state, isOurs, isReplay, CatalogColumn.toStruct(columns), Map.of());
  }

  public CurrentTable withSchema(Type.Struct read) {
    return new CurrentTable(name, table, state, isOurs, isReplay, read, watermarks);
  }

  public CurrentTable withWatermarks(Map<List<String>, PartitionWatermarks> read) {
    return new CurrentTable(name, table, state, isOurs, isReplay, schema, read);
  }

  public boolean exists() {
    return table != null;
  }

  /** Whether the table is known to have no files, so that its location and types may change. */
  public boolean isEmpty() {
    return isOurs
        && order().unfinished().isEmpty()
        && BasicStatistics.in(definition().parameters()).equals(Optional.of(BasicStatistics.ZERO));
  }

  /** Whether the table is known to have no rows, though it may have files. */
  public boolean hasNoRows() {
    return isOurs
        && order().unfinished().isEmpty()
        && BasicStatistics.in(definition().parameters()).filter(all -> all.rows() == 0).isPresent();
  }

  public TableFormat format() {
    return state.format();
  }

  public TableOrder order() {
    return state.order();
  }

  public TableDefinition definition() {
    return table == null ? TableDefinition.NONE : table.definition();
  }

  /** Whether a newer export has changed the table. */
  public boolean isNewerThan(TableRequest request) {
    return order().isLate(request.export());
  }

  /** Whether other exports' rows can survive this one. */
  public boolean keepsRowsAfter(TableRequest request) {
    return !request.isOverwrite() || isNewerThan(request);
  }

  /** Applies the rule of ordering to one of this table's partitions. */
  public Ordering ordering(TableRequest request, PartitionWatermarks stored) {
    return Ordering.of(request.export().order(), request.mode(), order().epoch(), stored);
  }

  public Type.Struct keys() {
    if (state.columns().keys().isEmpty()) {
      return CatalogColumn.toStruct(definition().keys());
    }
    Map<String, Type> columns = schema.byName();
    return new Type.Struct(
        state.columns().keys().stream()
            .map(key -> new Field(key, columns.getOrDefault(key, Type.Primitive.STRING)))
            .toList());
  }

  /** The columns that are not keys, with their exact types unless someone has edited them. */
  public Type.Struct columns() {
    Map<String, Type> columns = schema.byName();
    Map<String, Type> exactTypes = state.columns().exactTypes();
    columns.replaceAll(
        (name, shown) -> {
          Type exact = exactTypes.get(name);
          return exact != null && HiveTypes.toGlueType(exact).equals(Optional.of(shown))
              ? exact
              : shown;
        });
    keys().names().forEach(columns::remove);
    return Type.Struct.of(columns);
  }

  /** A time by which all its files had been stored, if one is known. */
  public @Nullable Instant filesStoredBy() {
    return OlderState.filesStoredBy(definition().parameters(), state);
  }

  /**
   * Its rows: its statistic, else the sum of these partitions', else the count that was kept from
   * export to export.
   */
  public @Nullable Long rows(List<CatalogPartition> partitions) {
    Map<String, String> parameters = definition().parameters();
    Long own = exists() ? BasicStatistics.rowsIn(parameters) : Long.valueOf(0);
    Long exact =
        own != null || definition().keys().isEmpty()
            ? own
            : RowCounts.sum(partitions.stream().map(each -> StateCodec.rows(each.parameters())));
    return exact == null && isOurs ? StateCodec.rows(parameters) : exact;
  }

  public CurrentTable withTable(CatalogTable later) {
    return new CurrentTable(name, later, state, isOurs, isReplay, schema, watermarks);
  }
}
