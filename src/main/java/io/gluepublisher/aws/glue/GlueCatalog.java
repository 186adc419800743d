package io.gluepublisher.aws.glue;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.aws.ConcurrencyLimiter;
import io.gluepublisher.aws.ServiceCaller;
import io.gluepublisher.aws.ServiceCaller.Permit;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.table.TableName;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GlueException;
import software.amazon.awssdk.services.glue.model.GlueRequest;

/** Every call to Glue goes through {@link #call}, which sets the catalog id. */
public final class GlueCatalog {
  private final GlueClient client;
  private final ServiceCaller caller;
  private final @Nullable String id;

  /** The id is that of the account whose catalog it is, or null for the caller's. */
  public GlueCatalog(GlueClient client, ServiceCaller caller, @Nullable String id) {
    this.client = client;
    this.caller = caller;
    this.id = id;
  }

  /** For renewing a lease, which must not wait behind the writes that it covers. */
  public GlueCatalog withoutConcurrencyLimit() {
    return new GlueCatalog(
        client, new ServiceCaller(new ConcurrencyLimiter(Integer.MAX_VALUE), deadline()), id);
  }

  public GlueCatalog withDeadline(Deadline other) {
    return new GlueCatalog(client, new ServiceCaller(caller.limiter(), other), id);
  }

  public Deadline deadline() {
    return caller.deadline();
  }

  ServiceCaller caller() {
    return caller;
  }

  @SuppressWarnings("unchecked") // A request's builder builds a request of the same class.
  <Q extends GlueRequest, R> R call(
      String action, Object resource, Permit permit, Q request, BiFunction<GlueClient, Q, R> send) {
    GlueRequest.Builder builder = request.toBuilder();
    // The requests have no common type with this field.
    requireNonNull(request.sdkFieldNameToField().get("CatalogId")).set(builder, id);
    return caller.call(
        action,
        resource,
        permit,
        limit -> send.apply(client, (Q) builder.overrideConfiguration(limit).build()));
  }

  <Q extends GlueRequest, R> R call(
      String action, Object resource, Q request, BiFunction<GlueClient, Q, R> send) {
    return call(action, resource, Permit.UNLIMITED, request, send);
  }

  /** Wraps a call so that it returns empty when Glue throws one of the expected exceptions. */
  static <Q, R> BiFunction<GlueClient, Q, Optional<R>> unless(
      BiFunction<GlueClient, Q, R> send, Class<?>... expected) {
    return (client, request) -> {
      try {
        return Optional.of(send.apply(client, request));
      } catch (GlueException e) {
        if (List.of(expected).contains(e.getClass())) {
          return Optional.empty();
        }
        throw e;
      }
    };
  }

  static boolean isLastPage(@Nullable String nextToken) {
    return nextToken == null || nextToken.isEmpty();
  }

  /** Wraps a call on a table's partitions, for which "not found" means that the table is gone. */
  static <Q, R> BiFunction<GlueClient, Q, R> failIfDropped(
      TableName name, BiFunction<GlueClient, Q, R> send) {
    return (client, request) -> {
      try {
        return send.apply(client, request);
      } catch (EntityNotFoundException e) {
        throw ErrorCode.TABLE_BUSY
            .retry(
                "%s was dropped while it was being published. Deliver the event again to recreate"
                    + " it.",
                name)
            .withRequestId(e.requestId());
      }
    };
  }

  /** Reads each page when it is needed. */
  static <P> Stream<P> pages(
      Function<@Nullable String, P> read, Function<P, @Nullable String> nextToken) {
    return Stream.iterate(
        read.apply(null),
        Objects::nonNull,
        page -> isLastPage(nextToken.apply(page)) ? null : read.apply(nextToken.apply(page)));
  }
}
