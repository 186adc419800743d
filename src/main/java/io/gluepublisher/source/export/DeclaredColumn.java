package io.gluepublisher.source.export;

import io.gluepublisher.schema.Type;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A column as the manifest declares it.
 *
 * @param sourceType its type's name in the source database
 * @param type the Glue type for that, if it is known
 */
public record DeclaredColumn(
    String name,
    @Nullable String sourceType,
    @Nullable Type type,
    @Nullable String comment,
    Map<String, String> parameters) {}
