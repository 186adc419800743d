package io.gluepublisher.format.iceberg;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.IcebergParameters;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.StateCodec;
import java.util.Map;
import java.util.Optional;

/**
 * An engine's commit can drop the product's parameters from Glue, so the table's own properties
 * have a copy. This class must not load Iceberg's library, which other formats do without.
 */
public final class StateCopy {

  private StateCopy() {}

  /** The table with its state put back, if it has lost it and has a copy. */
  public static CatalogTable recovered(
      S3Storage storage, TableName name, CatalogTable table, Optional<MetadataFolders> folders) {
    // The table stays where it was made when the setting metadata_location changes.
    String folder = "/" + name.database() + "/" + name.table() + "/metadata/";
    S3Uri file =
        S3Uri.parse(table.parameters().getOrDefault(IcebergParameters.METADATA_LOCATION, ""))
            .filter(uri -> uri.parent().toString().endsWith(folder))
            .orElse(null);
    if (file == null || table.parameters().containsKey(StateCodec.STATE)) {
      return table;
    }
    try {
      JsonNode properties =
          Json.parse(storage.readMetadata(file).orElse(new byte[0])).path("properties");
      Map<String, String> copy =
          StateCodec.RECOVERABLE.stream()
              .filter(properties::has)
              .collect(toMap(key -> key, key -> properties.get(key).asText()));
      return copy.containsKey(StateCodec.STATE) ? table.withParameters(copy) : table;
    } catch (Json.Malformed e) {
      return table;
    } catch (ExportRejectedException e) {
      if (folders.filter(own -> own.tableFolder().contains(file)).isPresent()) {
        throw e;
      }
      // Another tool's metadata need not be readable.
      return table;
    }
  }
}
