package io.gluepublisher.commit;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.aws.LakeFormationTags;
import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.common.Lists;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogStorage;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.StorageFormat;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.TableTags;
import io.gluepublisher.table.plan.TableParameters;
import io.gluepublisher.table.state.StateCodec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts a table's tags in place before the write that shows its rows. Glue cannot tag what does not
 * exist, so a new table is first made as an empty placeholder, and a new column is first added by
 * itself.
 *
 * @param route owns the placeholders that this makes, as their tags may let its readers in
 */
public record TableTagger(
    TableName name,
    GlueCatalog glue,
    GlueDatabases databases,
    Supplier<LakeFormationTags> client,
    @Nullable String route) {
  private static final String PLACEHOLDER = StateCodec.PREFIX + "awaits_tags";

  /** An operation takes a placeholder for no table. */
  boolean isPlaceholder(CatalogTable table) {
    return route != null && route.equals(table.parameters().get(PLACEHOLDER));
  }

  /** Gives the table as Glue then has it. */
  CatalogTable add(
      TableTags tags,
      @Nullable CatalogTable found,
      TableDefinition planned,
      @Nullable String databaseDescription,
      TableLease lease) {
    if (found == null) {
      databases.requireDatabase(name.database(), databaseDescription);
    }
    client.get().addToDatabase(name.database(), tags.database());
    TableDefinition declared =
        found == null || isPlaceholder(found)
            ? placeholderOf(planned)
            : withTaggedColumns(found.definition(), planned, tags);
    if (found == null) {
      lease.create(declared, List.of(), databaseDescription);
    } else if (columnsOf(declared).equals(columnsOf(found.definition()))) {
      client.get().addToTable(name, tags);
      return found;
    } else {
      lease.replace(found, declared, false);
    }
    try {
      client.get().addToTable(name, tags);
    } catch (PublishException e) {
      // A Hive table's files may have the column already, and it would be readable under the
      // table's tags.
      if (found != null && !isPlaceholder(found)) {
        UnexpectedErrors.faultOf(() -> lease.replace(reread(declared), found.definition(), false));
      }
      throw e;
    }
    return reread(declared);
  }

  private CatalogTable reread(TableDefinition declared) {
    return new GlueTables(glue)
        .get(name)
        .filter(table -> table.definition().equals(declared))
        .orElseThrow(CommitConflictException::new);
  }

  /** Engines skip its folder from above, and nothing is ever stored there. */
  private TableDefinition placeholderOf(TableDefinition planned) {
    String location = planned.storage().folder().orElseThrow().child("_awaits_tags/").toString();
    CatalogStorage storage =
        TableParameters.storage(
            CatalogStorage.NONE,
            planned.partitionColumns(),
            location,
            StorageFormat.PARQUET,
            "none");
    return new TableDefinition(
        null,
        planned.keys(),
        storage,
        List.of(),
        Map.of("EXTERNAL", "TRUE", PLACEHOLDER, requireNonNull(route)));
  }

  private static TableDefinition withTaggedColumns(
      TableDefinition table, TableDefinition planned, TableTags tags) {
    Set<String> known = Set.copyOf(CatalogColumn.toStruct(columnsOf(table)).names());
    List<CatalogColumn> added =
        columnsOf(planned).stream()
            .filter(
                column ->
                    tags.columns().containsKey(column.name()) && !known.contains(column.name()))
            .toList();
    return table.withColumns(Lists.concat(table.storage().columns(), added));
  }

  private static List<CatalogColumn> columnsOf(TableDefinition table) {
    return Lists.concat(table.storage().columns(), table.keys());
  }

  /** Whether this is any route's placeholder. */
  public static boolean awaitsTags(CatalogTable table) {
    return table.parameters().containsKey(PLACEHOLDER);
  }
}
