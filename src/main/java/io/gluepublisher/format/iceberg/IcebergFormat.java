package io.gluepublisher.format.iceberg;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.FormatTable;
import io.gluepublisher.format.TableFormat;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.schema.SchemaMerger;
import io.gluepublisher.schema.Type;
import io.gluepublisher.schema.rules.ReadPath;
import io.gluepublisher.source.export.FormatName;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.StorageFormat;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.state.StateCodec;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table has one snapshot for each export, over the export's own files. This class must
 * not load Iceberg's library, which other formats do without.
 */
public final class IcebergFormat implements TableFormat {
  /** The Glue parameter that points at the current metadata file. */
  static final String METADATA_LOCATION = "metadata_location";

  @Override
  public FormatName name() {
    return new FormatName("iceberg");
  }

  @Override
  public Set<String> tableTypes() {
    return Set.of("iceberg");
  }

  @Override
  public boolean hasGluePartitions() {
    return false;
  }

  @Override
  public boolean canRetypeNulls() {
    return false;
  }

  @Override
  public boolean keepsHistory() {
    return true;
  }

  @Override
  public Type storedType(Type type) {
    return SchemaMerger.withoutNarrowIntegers(type);
  }

  @Override
  public ReadPath readPath() {
    return ReadPath.ICEBERG;
  }

  @Override
  public ScanOptions scanOptions() {
    return new ScanOptions(false, true);
  }

  @Override
  public boolean recognizes(CatalogTable table) {
    return table.parameters().containsKey(METADATA_LOCATION)
        || "iceberg".equalsIgnoreCase(table.parameters().get("table_type"));
  }

  /** The table's own properties survive an engine's commit, and contain a copy. */
  @Override
  public Map<String, String> recoverParameters(
      S3Storage storage, TableName name, CatalogTable table, @Nullable MetadataFolders folders) {
    // The table stays where it was made when the setting metadata_location changes.
    String folder = "/" + name.database() + "/" + name.table() + "/metadata/";
    S3Uri file =
        S3Uri.parse(table.parameters().getOrDefault(METADATA_LOCATION, ""))
            .filter(uri -> uri.parent().toString().endsWith(folder))
            .orElse(null);
    if (file == null) {
      return Map.of();
    }
    try {
      Optional<byte[]> metadata = storage.readMetadata(file);
      JsonNode properties =
          metadata.isEmpty() ? Json.object() : Json.parse(metadata.get()).path("properties");
      return !properties.has(StateCodec.STATE)
          ? Map.of()
          : StateCodec.RECOVERABLE.stream()
              .filter(properties::has)
              .collect(toMap(key -> key, key -> properties.get(key).asText()));
    } catch (Json.Malformed e) {
      return Map.of();
    } catch (ExportRejectedException e) {
      if (folders != null && folders.tableFolder().contains(file)) {
        throw e;
      }
      // Another tool's metadata need not be readable.
      return Map.of();
    }
  }

  @Override
  public StorageFormat storageFormat() {
    return StorageFormat.NONE;
  }

  @Override
  public FormatTable open(FormatContext context, CurrentTable current) {
    return IcebergTable.open(context, current, name());
  }
}
