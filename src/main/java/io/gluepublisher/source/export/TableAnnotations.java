package io.gluepublisher.source.export;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The metadata that a manifest declares for a table.
 *
 * @param primaryKey null if the manifest has no primary_key
 * @param expectedRows the exporter's own count, which the footers must match
 */
public record TableAnnotations(
    @Nullable String description,
    @Nullable List<String> primaryKey,
    List<DeclaredColumn> columns,
    Map<String, String> parameters,
    List<List<String>> indexes,
    @Nullable Long expectedRows) {
  public static final TableAnnotations NONE = ofColumns(List.of());

  public static TableAnnotations ofColumns(List<DeclaredColumn> columns) {
    return new TableAnnotations(null, null, columns, Map.of(), List.of(), null);
  }
}
