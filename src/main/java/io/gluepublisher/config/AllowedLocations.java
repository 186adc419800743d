package io.gluepublisher.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.SafeText;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folders that manifests and data may be in.
 *
 * @param folders the deployment's, or by default the export's own bucket
 * @param isConfigured false if they are only that default, which a route replaces
 * @param route narrows them further
 * @param directory that of the credentials file's storage entry
 */
public record AllowedLocations(
    List<S3Uri> folders,
    boolean isConfigured,
    @Nullable RouteArea route,
    @Nullable S3Uri directory) {
  private static final int MAX_KEY = 1024;

  /** Whether both are in the route's own folder, or in the storage entry's directory. */
  public boolean haveOneOwner(S3Uri one, S3Uri other) {
    return Stream.of(route == null ? null : route.location(), directory)
        .filter(Objects::nonNull)
        .anyMatch(home -> home.contains(one) && home.contains(other));
  }

  public boolean allows(S3Uri uri) {
    return isInDeployment(uri)
        && (route == null
            || (route.allows(uri) && normalized(uri).filter(route::allows).isPresent()));
  }

  /** Whether the deployment's own locations allow it, whatever the route. */
  public boolean isInDeployment(S3Uri uri) {
    return (route != null && !isConfigured)
        || normalized(uri)
            .filter(
                plain ->
                    folders.stream()
                        .anyMatch(folder -> folder.contains(uri) && folder.contains(plain)))
            .isPresent();
  }

  /** Whether a table may read a whole folder, which then must contain no other route. */
  public boolean allowsAllOf(S3Uri folder) {
    return allows(folder) && (route == null || route.allowsAllOf(folder));
  }

  private static Optional<S3Uri> normalized(S3Uri uri) {
    return uri.key().contains("..") ? uri.resolve("") : Optional.of(uri);
  }

  /** Every URI from an event or a manifest is checked here before any S3 call uses it. */
  public void require(S3Uri uri) {
    if (uri.key().getBytes(UTF_8).length > MAX_KEY) {
      throw ErrorCode.LIMIT_EXCEEDED.reject(
          "%s has a key longer than the 1,024 bytes that S3 allows. Correct it.", uri);
    }
    if (!isInDeployment(uri)) {
      throw ErrorCode.LOCATION_NOT_ALLOWED.reject(
          "%s is outside %s. Move it, or add its folder to allowed_locations.",
          uri, SafeText.abbreviate(folders, 10));
    }
    if (route != null && !allows(uri)) {
      throw ErrorCode.LOCATION_NOT_ALLOWED.reject(
          "%s does not belong to the route %s. Move it, or add its folder to that route's allowed_locations.",
          uri, route.name());
    }
  }

  public void requireAllOf(S3Uri folder) {
    require(folder);
    if (route != null && !route.allowsAllOf(folder)) {
      throw ErrorCode.LOCATION_NOT_ALLOWED.reject(
          "%s contains another route than %s, whose files the table would read. Give the table a folder of its own.",
          folder, route.name());
    }
  }
}
