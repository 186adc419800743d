package io.gluepublisher.config;

import io.gluepublisher.common.S3Uri;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Where one route's manifests and data may be.
 *
 * @param inner the locations of other routes inside its own
 * @param alsoAllowed the route's own {@code allowed_locations}
 */
public record RouteArea(String name, S3Uri location, List<S3Uri> inner, List<S3Uri> alsoAllowed) {
  boolean allows(S3Uri uri) {
    return isAlsoAllowed(uri) || (location.contains(uri) && innerRouteOf(uri).isEmpty());
  }

  boolean allowsAllOf(S3Uri folder) {
    return isAlsoAllowed(folder) || (allows(folder) && inner.stream().noneMatch(folder::contains));
  }

  /** The outermost other route that contains an object. */
  public Optional<S3Uri> innerRouteOf(S3Uri uri) {
    return inner.stream().filter(other -> other.contains(uri)).min(Comparator.naturalOrder());
  }

  private boolean isAlsoAllowed(S3Uri uri) {
    return alsoAllowed.stream().anyMatch(folder -> folder.contains(uri));
  }
}
