package io.gluepublisher.report;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.Settings;
import io.gluepublisher.source.export.Export;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What every event says of the export that it is about. A part is null if it is unknown. */
public record Provenance(
    S3Uri manifest,
    @Nullable String exportId,
    @Nullable Instant exportedAt,
    @Nullable String route) {
  public static Provenance of(Export export, Settings settings) {
    return new Provenance(
        export.uri(),
        requireNonNullElse(export.details().id(), export.identity().toString()),
        export.time(),
        settings.routeName());
  }

  public ObjectNode json() {
    return Json.object()
        .put("manifest", manifest.toString())
        .put("export_id", exportId)
        .put("exported_at", Objects.toString(exportedAt, null))
        .put("route", route);
  }
}
