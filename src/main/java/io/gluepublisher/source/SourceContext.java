package io.gluepublisher.source;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.AllowedLocations;
import io.gluepublisher.config.PathPattern;
import io.gluepublisher.config.Settings;
import io.gluepublisher.config.TableLayout;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.scan.parquet.NotParquetException;
import io.gluepublisher.scan.parquet.ParquetProbe;
import io.gluepublisher.source.export.MissingFileGrace;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A manifest reader's access to S3, restricted to the allowed locations.
 *
 * @param isNotified true if an S3 event triggered the publish, false if a caller named the manifest
 */
public record SourceContext(
    S3Storage storage,
    BoundedExecutor executor,
    AllowedLocations allowed,
    Settings settings,
    Supplier<CatalogTables> catalog,
    boolean isNotified) {
  public static final int MAX_MANIFEST_MIB = 64;
  private static final int MAX_PROBES = 16;

  @Nullable PathPattern pattern() {
    return settings.pathPattern();
  }

  /** What names a folder's tables; null if their paths alone do. */
  @Nullable TableLayout layout() {
    return settings.catalogTables().isEmpty() ? pattern() : catalog.get();
  }

  public Optional<ObjectContent> read(S3Uri uri, @Nullable String version) {
    allowed.require(uri);
    return storage.read(uri, version, MAX_MANIFEST_MIB);
  }

  public List<StoredObject> list(S3Uri folder) {
    allowed.require(folder);
    return storage.list(folder);
  }

  /** Whether the files are of another format, by their extensions or the magic bytes of a few. */
  public boolean areNotParquet(List<S3Uri> files) {
    files.forEach(allowed::require);
    if (files.stream().anyMatch(NotParquetException::isNamedParquet)) {
      return false;
    }
    List<S3Uri> unknown = files.stream().filter(uri -> !uri.isNamedAsText()).toList();
    boolean sawOther = unknown.size() < files.size();
    for (S3Uri uri : unknown.subList(0, Math.min(MAX_PROBES, unknown.size()))) {
      // A missing or empty file is no evidence of a format; the table scan reports it.
      Optional<byte[]> end = storage.readTail(uri, 4);
      if (end.filter(ParquetProbe::isMagic).isPresent()) {
        return false;
      }
      sawOther |= end.isPresent();
    }
    return sawOther;
  }

  PublishException missing(StoredObject manifest, String template, Object... arguments) {
    return MissingFileGrace.since(manifest.storedAt(), storage.caller().deadline().clock().now())
        .missing(String.format(Locale.ROOT, template, arguments));
  }
}
