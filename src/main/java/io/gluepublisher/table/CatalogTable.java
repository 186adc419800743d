package io.gluepublisher.table;

import java.util.Map;

/**
 * One version of a table in Glue.
 *
 * @param version empty if the reply had no VersionId, which the API allows
 * @param tableType empty if the table has no TableType
 */
public record CatalogTable(
    TableDefinition definition,
    String version,
    String tableType,
    boolean isLink,
    boolean usesSchemaRegistry,
    boolean isBucketed,
    UnmanagedFields unmanaged) {
  public Map<String, String> parameters() {
    return definition.parameters();
  }

  /** The same version, as if it had been read with more parameters. */
  public CatalogTable withParameters(Map<String, String> more) {
    return withDefinition(definition.withParameters(all -> all.putAll(more)));
  }

  public CatalogTable withDefinition(TableDefinition changed) {
    return new CatalogTable(
        changed, version, tableType, isLink, usesSchemaRegistry, isBucketed, unmanaged);
  }
}
