package io.gluepublisher.plan;

import io.gluepublisher.catalog.BasicStatistics;
import io.gluepublisher.catalog.CatalogColumn;
import io.gluepublisher.catalog.CatalogTable;
import io.gluepublisher.catalog.TableDefinition;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.HiveTypes;
import io.gluepublisher.schema.Type;
import io.gluepublisher.state.ExportHistory;
import io.gluepublisher.state.Ordering;
import io.gluepublisher.state.PartitionWatermarks;
import io.gluepublisher.state.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The table that an export is about to change.
 *
 * @param table null if there is none yet
 * @param state with the setting {@code reset} already applied
 * @param isOurs false for a new table and for one that is being taken over
 * @param isReplay this export is published already, and is only being compared again
 * @param schema the columns that engines see
 * @param watermarks by canonical values, of the export's partitions and, for an overwrite, of all
 */
public record CurrentTable(
    @Nullable CatalogTable table,
    TableState state,
    boolean isOurs,
    boolean isReplay,
    Type.Struct schema,
    Map<List<String>, PartitionWatermarks> watermarks)
    implements Precheck {
  public static CurrentTable of(
      @Nullable CatalogTable table, TableState state, boolean isOurs, boolean isReplay) {
    List<CatalogColumn> columns =
        table == null ? List.of() : table.definition().storage().columns();
    return new CurrentTable(
        table, state, isOurs, isReplay, CatalogColumn.toStruct(columns), Map.of());
  }

  public CurrentTable withSchema(Type.Struct read) {
    return new CurrentTable(table, state, isOurs, isReplay, read, watermarks);
  }

  public CurrentTable withWatermarks(Map<List<String>, PartitionWatermarks> read) {
    return new CurrentTable(table, state, isOurs, isReplay, schema, read);
  }

  public boolean exists() {
    return table != null;
  }

  /** Whether the table is known to have no files, so that its location and types may change. */
  public boolean isEmpty() {
    return isOurs
        && history().unfinished().isEmpty()
        && BasicStatistics.in(definition().parameters()).equals(Optional.of(BasicStatistics.ZERO));
  }

  /** Whether the table is known to have no rows, though it may have files. */
  public boolean hasNoRows() {
    return isOurs
        && history().unfinished().isEmpty()
        && BasicStatistics.in(definition().parameters()).filter(all -> all.rows() == 0).isPresent();
  }

  public ExportHistory history() {
    return state.history();
  }

  public TableDefinition definition() {
    return table == null ? TableDefinition.NONE : table.definition();
  }

  /** Whether a newer export has changed the table. */
  public boolean isNewerThan(TableRequest request) {
    return history().isLate(request.export());
  }

  /** Whether other exports' rows can survive this one. */
  public boolean keepsRowsAfter(TableRequest request) {
    return !request.isOverwrite() || isNewerThan(request);
  }

  /** Applies the rule of ordering to one of this table's partitions. */
  public Ordering ordering(TableRequest request, PartitionWatermarks stored) {
    return Ordering.of(request.export().order(), request.mode(), history().epoch(), stored);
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
}
