package io.gluepublisher.table;

import io.gluepublisher.schema.Type;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The parts of a table that a publish manages. */
public record TableDefinition(
    @Nullable String description,
    List<CatalogColumn> keys,
    CatalogStorage storage,
    List<String> additionalLocations,
    Map<String, String> parameters) {
  public static final TableDefinition NONE =
      new TableDefinition(null, List.of(), CatalogStorage.NONE, List.of(), Map.of());

  public TableDefinition withParameters(Consumer<Map<String, String>> edit) {
    Map<String, String> edited = new TreeMap<>(parameters);
    edit.accept(edited);
    return new TableDefinition(description, keys, storage, additionalLocations, edited);
  }

  /** The columns that are not Glue's partition keys. */
  public Type.Struct schema() {
    return CatalogColumn.toStruct(storage.columns());
  }

  /** The columns as a partition has them. */
  public List<CatalogColumn> partitionColumns() {
    return storage.columns().stream().map(CatalogColumn::withoutAnnotations).toList();
  }

  public TableDefinition withLocation(String changed) {
    return withStorage(storage.withLocation(changed));
  }

  public TableDefinition withColumns(List<CatalogColumn> changed) {
    return withStorage(storage.withColumns(changed));
  }

  public TableDefinition withStorage(CatalogStorage changed) {
    return new TableDefinition(description, keys, changed, additionalLocations, parameters);
  }

  public TableDefinition withAdditionalLocations(List<String> locations) {
    return new TableDefinition(description, keys, storage, locations, parameters);
  }

  /** Whether the keys have these names and types, whatever their comments. */
  public boolean hasKeys(List<CatalogColumn> others) {
    return keys.stream()
        .map(CatalogColumn::withoutAnnotations)
        .toList()
        .equals(others.stream().map(CatalogColumn::withoutAnnotations).toList());
  }

  /** Any commit to an Iceberg table brings a new metadata file, so that alone is no difference. */
  public boolean isSameAs(TableDefinition other) {
    Consumer<Map<String, String>> unpoint =
        all ->
            all.keySet()
                .removeAll(
                    Set.of(
                        IcebergParameters.METADATA_LOCATION,
                        IcebergParameters.PREVIOUS_METADATA_LOCATION));
    return withParameters(unpoint).equals(other.withParameters(unpoint));
  }
}
