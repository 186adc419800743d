package io.gluepublisher.format.iceberg;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.catalog.CatalogTable;
import io.gluepublisher.catalog.TableName;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.export.FormatName;
import io.gluepublisher.format.OpenTable;
import io.gluepublisher.format.StoredTable;
import io.gluepublisher.format.TableFormat;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.json.Json;
import io.gluepublisher.plan.CurrentTable;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.ReadPath;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.schema.SchemaMerger;
import io.gluepublisher.schema.Type;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.state.StateCodec;
import io.gluepublisher.storage.MetadataFolders;
import io.gluepublisher.storage.S3Uri;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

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
      PublishContext context, TableName name, CatalogTable table) {
    MetadataFolders folders = context.settings().metadataFoldersOf(name).orElse(null);
    // The table stays where it was made when the setting metadata_location changes.
    String folder = "/" + name.database() + "/" + name.table() + "/metadata/";
    S3Uri file =
        S3Uri.parse(table.parameters().getOrDefault(METADATA_LOCATION, ""))
            .filter(uri -> uri.parent().toString().endsWith(folder))
            .orElse(null);
    // The table's route, which may set metadata_location, is not known before its state is.
    if (file == null || (folders == null && context.settings().config() == null)) {
      return Map.of();
    }
    try {
      Optional<byte[]> metadata = context.storage().readMetadata(file);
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
  public StoredTable stored(PublishContext context, PublishedTable table) {
    return StoredIcebergTable.open(
        context,
        table,
        context
            .metadataFoldersOf(table.name(), table.definition())
            .orElseThrow(() -> TableFormats.needsMetadataLocation(name())));
  }

  @Override
  public OpenTable open(
      PublishContext context, TableRequest request, CurrentTable current, Findings findings) {
    return IcebergTable.open(
        context, request, current, current.state().format().equals(name()), findings);
  }
}
