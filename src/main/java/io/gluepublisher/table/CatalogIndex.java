package io.gluepublisher.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A partition index.
 *
 * @param failure why Glue could not build it; null unless its status is FAILED
 */
public record CatalogIndex(String name, List<String> keys, @Nullable String failure) {
  public static CatalogIndex on(List<String> keys) {
    String readable = GlueLimits.truncate(LegalNames.sanitize(String.join("_", keys)), 200);
    return new CatalogIndex(readable + "_" + Integer.toHexString(keys.hashCode()), keys, null);
  }

  public boolean hasFailed() {
    return failure != null;
  }
}
