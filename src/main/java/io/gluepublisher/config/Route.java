package io.gluepublisher.config;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.PublishException;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the routes file.
 *
 * @param settings its own, over the file's defaults
 * @param mistake what is wrong in it, which fails its exports alone
 */
public record Route(
    String name, S3Uri location, ObjectNode settings, @Nullable PublishException mistake) {}
