package io.gluepublisher.aws;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.common.Lists;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.TableTags;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.lakeformation.LakeFormationClient;
import software.amazon.awssdk.services.lakeformation.model.AddLfTagsToResourceRequest;
import software.amazon.awssdk.services.lakeformation.model.AddLfTagsToResourceResponse;
import software.amazon.awssdk.services.lakeformation.model.ErrorDetail;
import software.amazon.awssdk.services.lakeformation.model.LFTagError;
import software.amazon.awssdk.services.lakeformation.model.LFTagPair;
import software.amazon.awssdk.services.lakeformation.model.Resource;

/** Adds Lake Formation tags, for one invocation. It is loaded only by a route that has some. */
public final class LakeFormationTags {
  static final String ACTION = "lakeformation:AddLFTagsToResource";
  private static final int MAX_TAGS = 50;

  private final LakeFormationClient client;
  private final ServiceCaller caller;
  private final @Nullable String catalogId;
  private final Map<String, Boolean> taggedDatabases = new ConcurrentHashMap<>();

  public LakeFormationTags(
      LakeFormationClient client, ServiceCaller caller, @Nullable String catalogId) {
    this.client = client;
    this.caller = caller;
    this.catalogId = catalogId;
  }

  /** One table does this for all in its database, and the others wait for it. */
  public void addToDatabase(String name, Map<String, String> tags) {
    taggedDatabases.computeIfAbsent(
        name,
        unused -> {
          add(
              "the database " + name,
              Resource.builder()
                  .database(database -> database.catalogId(catalogId).name(name))
                  .build(),
              tags);
          return true;
        });
  }

  /** The columns go first, so that none inherits the table's tags meanwhile. */
  public void addToTable(TableName name, TableTags tags) {
    Map<Map<String, String>, List<String>> byTags = new LinkedHashMap<>();
    tags.columns()
        .forEach(
            (column, own) -> byTags.computeIfAbsent(own, unused -> new ArrayList<>()).add(column));
    byTags.forEach(
        (own, columns) ->
            add(
                "the columns " + SafeText.abbreviate(columns, 5),
                Resource.builder()
                    .tableWithColumns(
                        table ->
                            table
                                .catalogId(catalogId)
                                .databaseName(name.database())
                                .name(name.table())
                                .columnNames(columns))
                    .build(),
                own));
    add(
        "the table",
        Resource.builder()
            .table(
                table ->
                    table.catalogId(catalogId).databaseName(name.database()).name(name.table()))
            .build(),
        tags.table());
  }

  private void add(String subject, Resource resource, Map<String, String> tags) {
    List<LFTagPair> pairs =
        tags.entrySet().stream()
            .map(
                tag ->
                    LFTagPair.builder()
                        .catalogId(catalogId)
                        .tagKey(tag.getKey())
                        .tagValues(tag.getValue())
                        .build())
            .toList();
    for (List<LFTagPair> batch : Lists.batches(pairs, MAX_TAGS)) {
      for (EntryError<LFTagPair> error :
          caller.untilApplied("tags", batch, left -> attempt(subject, resource, left))) {
        throw error.explain(describe(subject, List.of(error.entry())));
      }
    }
  }

  /**
   * The call can succeed though its tags fail. A failure that names none of them counts for all.
   */
  private List<EntryError<LFTagPair>> attempt(
      String subject, Resource resource, List<LFTagPair> tags) {
    var request =
        AddLfTagsToResourceRequest.builder().catalogId(catalogId).resource(resource).lfTags(tags);
    AddLfTagsToResourceResponse reply =
        caller.call(
            ACTION,
            describe(subject, tags),
            limit -> client.addLFTagsToResource(request.overrideConfiguration(limit).build()));
    Map<LFTagPair, EntryError<LFTagPair>> errors = new LinkedHashMap<>();
    for (LFTagError failure : reply.failures()) {
      ErrorDetail detail = requireNonNullElse(failure.error(), ErrorDetail.builder().build());
      List<LFTagPair> named =
          tags.stream()
              .filter(
                  tag ->
                      failure.lfTag() != null
                          && tag.tagKey().equalsIgnoreCase(failure.lfTag().tagKey()))
              .toList();
      (named.isEmpty() ? tags : named)
          .forEach(
              tag ->
                  errors.putIfAbsent(
                      tag,
                      EntryError.of(
                          tag, ACTION, detail.errorCode(), detail.errorMessage(), reply)));
    }
    return List.copyOf(errors.values());
  }

  private static String describe(String subject, List<LFTagPair> tags) {
    return subject
        + " with "
        + SafeText.abbreviate(
            tags.stream().map(tag -> tag.tagKey() + "=" + tag.tagValues().get(0)).toList(), 5);
  }
}
