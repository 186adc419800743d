package io.gluepublisher.table;

import java.util.Set;

/** The parameters by which Glue's entry points at an Iceberg table. Every commit sets them. */
public final class IcebergParameters {
  public static final String TABLE_TYPE = "table_type";
  public static final String METADATA_LOCATION = "metadata_location";
  public static final String PREVIOUS_METADATA_LOCATION = "previous_metadata_location";
  public static final Set<String> ALL =
      Set.of(TABLE_TYPE, METADATA_LOCATION, PREVIOUS_METADATA_LOCATION);

  private IcebergParameters() {}
}
