package io.gluepublisher.table;

import java.util.List;
import java.util.Map;

/** A partition. Its descriptor has no columns if they were not asked for. */
public record CatalogPartition(
    List<String> values,
    CatalogStorage storage,
    Map<String, String> parameters,
    UnmanagedFields unmanaged) {
  public CatalogPartition withColumns(List<CatalogColumn> columns) {
    return new CatalogPartition(values, storage.withColumns(columns), parameters, unmanaged);
  }
}
