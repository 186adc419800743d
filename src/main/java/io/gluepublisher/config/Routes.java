package io.gluepublisher.config;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.PublishException;
import java.util.List;
import java.util.Optional;

/**
 * A routes file: which settings apply where.
 *
 * @param unplaced the mistakes of routes whose location is unknown
 */
public record Routes(
    String source, ObjectNode defaults, List<Route> all, List<PublishException> unplaced) {
  /** The route with the longest location that contains an object or folder. */
  public Optional<Route> of(S3Uri uri) {
    return all.stream()
        .filter(route -> route.location().contains(uri))
        .max(comparing(route -> route.location().key().length()));
  }

  RouteArea areaOf(Route route, List<S3Uri> alsoAllowed) {
    List<S3Uri> inner =
        all.stream()
            .map(Route::location)
            .filter(other -> route.location().contains(other) && !other.equals(route.location()))
            .toList();
    return new RouteArea(route.name(), route.location(), inner, alsoAllowed);
  }
}
