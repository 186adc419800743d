package io.gluepublisher.table.plan;

import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogStorage;
import io.gluepublisher.table.StorageFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Which parameters a publish sets, and which of other tools' it must remove. */
public final class TableParameters {
  public static final String COMPRESSION = "compressionType";

  /** Hive's and crawlers' statistics and hints, which describe the files before the update. */
  private static final Set<String> OUTDATED =
      Set.of(
          "numRows",
          "numFiles",
          "totalSize",
          "rawDataSize",
          "numFilesErasureCoded",
          "COLUMN_STATS_ACCURATE",
          "recordCount",
          "averageRecordSize",
          "objectCount",
          "sizeKey",
          "parquet.column.index.access");

  private TableParameters() {}

  /** What people and other tools added, without what an update would make false. */
  public static Map<String, String> withoutOutdated(Map<String, String> current) {
    Map<String, String> kept = new TreeMap<>(current);
    kept.keySet().removeIf(name -> OUTDATED.contains(name) || name.startsWith("spark.sql."));
    return kept;
  }

  public static CatalogStorage storage(
      CatalogStorage current,
      List<CatalogColumn> columns,
      String location,
      StorageFormat serde,
      String codec) {
    Map<String, String> parameters = withoutOutdated(current.parameters());
    parameters.replace(COMPRESSION, codec);
    Map<String, String> serdeParameters = new TreeMap<>();
    if (!serde.equals(StorageFormat.NONE)) {
      serdeParameters.putAll(withoutOutdated(current.serdeParameters()));
      // Spark reads this path in place of the location.
      serdeParameters.remove("path");
      serdeParameters.putIfAbsent("serialization.format", "1");
    }
    return new CatalogStorage(
        columns,
        location,
        serde,
        !codec.equals("none"),
        CatalogStorage.NOT_BUCKETED,
        parameters,
        serdeParameters);
  }
}
