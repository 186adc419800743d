package io.gluepublisher.table;

import io.gluepublisher.common.S3Uri;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A StorageDescriptor: where a table's or partition's files are, and how to read them. */
public record CatalogStorage(
    List<CatalogColumn> columns,
    String location,
    StorageFormat format,
    boolean compressed,
    int buckets,
    Map<String, String> parameters,
    Map<String, String> serdeParameters) {
  public static final int NOT_BUCKETED = -1;
  public static final CatalogStorage NONE =
      new CatalogStorage(
          List.of(), "", StorageFormat.NONE, false, NOT_BUCKETED, Map.of(), Map.of());

  public CatalogStorage withColumns(List<CatalogColumn> changed) {
    return new CatalogStorage(
        changed, location, format, compressed, buckets, parameters, serdeParameters);
  }

  public CatalogStorage withLocation(String changed) {
    return new CatalogStorage(
        columns, changed, format, compressed, buckets, parameters, serdeParameters);
  }

  public CatalogStorage withSerdeParameter(String name, String value) {
    Map<String, String> changed = new TreeMap<>(serdeParameters);
    changed.put(name, value);
    return new CatalogStorage(columns, location, format, compressed, buckets, parameters, changed);
  }

  public Optional<S3Uri> folder() {
    return S3Uri.parse(location).map(S3Uri::asFolder);
  }
}
