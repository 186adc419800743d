package io.gluepublisher.config;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.PublishException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the routes file.
 *
 * @param settings its own, over the file's defaults
 * @param slip what is wrong in it, which fails its exports alone
 */
public record Route(
    String name,
    S3Uri location,
    Map<Setting, List<String>> settings,
    @Nullable PublishException slip) {}
