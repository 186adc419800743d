package io.gluepublisher.source;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableLayout;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.source.export.DeclaredKey;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.source.export.TableFolder;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The setting {@code catalog_tables}: a file belongs to the tables in Glue whose location is
 * nearest above it.
 */
public final class CatalogTables implements TableLayout {
  private record Table(TableName name, List<String> keys) {}

  private final Map<S3Uri, List<Table>> byLocation = new HashMap<>();

  public CatalogTables(Map<TableName, TableDefinition> tables) {
    tables.forEach(
        (name, table) ->
            table
                .storage()
                .folder()
                .ifPresent(
                    location ->
                        byLocation
                            .computeIfAbsent(location, unused -> new ArrayList<>())
                            .add(new Table(name, CatalogColumn.toStruct(table.keys()).names()))));
  }

  @Override
  public List<TableFolder> tablesOf(S3Uri file) {
    return file.foldersAbove()
        .filter(byLocation::containsKey)
        .limit(1)
        .flatMap(
            location ->
                requireNonNull(byLocation.get(location)).stream()
                    .map(table -> folderOf(table, location, file)))
        .toList();
  }

  /** Each key is the next level of folders, as a crawler has it. */
  private static TableFolder folderOf(Table table, S3Uri location, S3Uri file) {
    List<String> named =
        location.foldersTo(file).stream()
            .flatMap(folder -> PartitionValues.keyOf(folder).stream())
            .toList();
    List<DeclaredKey> keys = new ArrayList<>();
    for (String key : table.keys) {
      String bare = DeclaredKey.withoutSuffix(key);
      keys.add(
          new DeclaredKey(
              named.contains(bare) && !named.contains(key) ? bare : key, null, null, keys.size()));
    }
    return new TableFolder(
        new SourceTable(null, table.name.database(), table.name.table()), location, keys);
  }

  @Override
  public boolean namesFiles() {
    return false;
  }

  @Override
  public String whyUnmatched() {
    return "no table that catalog_tables matches has a location above it";
  }
}
