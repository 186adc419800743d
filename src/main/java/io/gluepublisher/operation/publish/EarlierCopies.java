package io.gluepublisher.operation.publish;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.aws.glue.GlueListing;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.operation.CopySeries;
import io.gluepublisher.operation.FoundTables;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.PublishedTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the table that a new one follows: the same table under its latest name, or else its newest
 * dated copy. What that one leaves out, the new one leaves out too.
 */
final class EarlierCopies {
  /** A table that none of the last few exports had is new. */
  private static final int MAX_DATABASES = 8;

  private final RunContext context;
  private final Map<String, List<PublishedTable>> byDatabase = new ConcurrentHashMap<>();
  private @Nullable List<String> databases;

  EarlierCopies(RunContext context) {
    this.context = context;
  }

  Optional<PublishedTable> of(TableRequest request) {
    TableName latest = request.names().get(0);
    Optional<PublishedTable> underLatest =
        latest.equals(request.name())
            ? Optional.empty()
            : new TableFinder(context, true).find(latest).tables().stream().findAny();
    return underLatest.or(
        () -> context.settings().names().areDated() ? newestDatedCopy(request) : Optional.empty());
  }

  private Optional<PublishedTable> newestDatedCopy(TableRequest request) {
    TableGlob copies = CopySeries.around(request.ownName());
    List<String> candidates =
        copies
            .exactDatabase()
            .map(List::of)
            .orElseGet(
                () ->
                    databases().stream()
                        .filter(copies::canMatchIn)
                        // Dates have one width, so other lengths are mostly other schemas.
                        .sorted(
                            comparing(
                                name -> name.length() != request.ownName().database().length()))
                        .limit(MAX_DATABASES)
                        .toList());
    return candidates.stream()
        .flatMap(
            database ->
                tablesIn(database).stream()
                    .filter(
                        table ->
                            copies.matches(table.name())
                                && table.state().source().isSameAs(request.table().source()))
                    .max(comparing(table -> requireNonNullElse(table.exportedAt(), Instant.MIN)))
                    .stream())
        .findFirst();
  }

  /** The newest first. */
  private synchronized List<String> databases() {
    if (databases == null) {
      try {
        databases = new GlueListing(context.glue()).databasesNewestFirst();
      } catch (ExportRejectedException e) {
        // Publishing needs no right to list the catalog.
        databases = List.of();
      }
    }
    return databases;
  }

  private List<PublishedTable> tablesIn(String database) {
    return byDatabase.computeIfAbsent(
        database,
        unused -> {
          FoundTables found = new TableFinder(context, true).find(new TableGlob(database + ".*"));
          found.errors().stream()
              .filter(PublishException::isRetryable)
              .findAny()
              .ifPresent(
                  fault -> {
                    throw fault;
                  });
          return found.tables();
        });
  }
}
