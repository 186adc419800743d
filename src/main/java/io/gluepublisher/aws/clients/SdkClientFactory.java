package io.gluepublisher.aws.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gluepublisher.aws.EventBus;
import io.gluepublisher.aws.IncompleteReplyException;
import io.gluepublisher.aws.LakeFormationTags;
import io.gluepublisher.aws.ServiceCaller;
import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Lazy;
import io.gluepublisher.common.SmallFile;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.config.AuthSettings;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.UnexpectedErrors;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.lakeformation.LakeFormationClient;
import software.amazon.awssdk.services.secretsmanager.SecretsManagerClient;
import software.amazon.awssdk.services.secretsmanager.model.GetSecretValueResponse;
import software.amazon.awssdk.services.secretsmanager.model.ResourceNotFoundException;
import software.amazon.awssdk.services.sts.StsClient;

/** Makes the SDK's clients, and keeps them across invocations. */
public final class SdkClientFactory implements ClientFactory, AutoCloseable {
  /** So that a rotated secret is picked up. */
  private static final Duration SECRET_TTL = Duration.ofMinutes(5);

  private static final int MAX_IN_FLIGHT = 32;

  private record Identity(Login login, @Nullable Region region) {}

  private record Secret(String id, CredentialsFile file, Instant readAt) {}

  private final Map<String, String> environment;
  private final Function<Duration, SdkHttpClient> http;
  private final CredentialProviders providers;
  private final Map<Identity, S3ServiceClient> s3 = new HashMap<>();
  private final Map<Identity, ServiceClient<GlueClient>> glue = new HashMap<>();
  private final Map<Identity, ServiceClient<EventBridgeClient>> events = new HashMap<>();
  private final Map<Identity, ServiceClient<SecretsManagerClient>> secrets = new HashMap<>();
  private final Map<Identity, ServiceClient<LakeFormationClient>> lakeFormation = new HashMap<>();
  private final Map<Identity, Optional<String>> callers = new HashMap<>();
  private @Nullable Secret secret;

  public SdkClientFactory(Map<String, String> environment) {
    this(environment, HttpPool::with, () -> DefaultCredentialsProvider.builder().build());
  }

  /**
   * {@code http} gives the client for a socket timeout, and {@code defaultChain} the credentials
   * where no file names any.
   */
  public SdkClientFactory(
      Map<String, String> environment,
      Function<Duration, SdkHttpClient> http,
      Supplier<AwsCredentialsProvider> defaultChain) {
    this.environment = environment;
    this.http = http;
    this.providers = new CredentialProviders(http, defaultChain);
  }

  @Override
  public synchronized Clients open(Settings settings, Deadline deadline) {
    AuthSettings auth = settings.auth();
    CredentialsFile file = CredentialsFile.NONE;
    if (auth.secret() != null) {
      file = fromSecret(auth.secret(), deadline);
    } else if (auth.file() != null) {
      file =
          CredentialsFile.parse(
              "auth_file " + auth.file(), SmallFile.read("auth_file", auth.file()), environment);
    }
    CredentialsFile.Entry storage = file.storage(auth.storageEntry());
    CredentialsFile.Entry catalog = file.catalog(auth.catalogEntry());
    S3ServiceClient s3Service =
        cached(
            s3,
            identityOf(storage, catalog),
            deadline,
            (credentials, region) ->
                S3ServiceClient.of(credentials, region, http.apply(HttpPool.SOCKET_TIMEOUT)));
    Identity inCatalog = identityOf(catalog, storage);
    ServiceClient<GlueClient> glueService =
        cached(
            glue,
            inCatalog,
            deadline,
            (credentials, region) ->
                ServiceClient.glue(credentials, region, http.apply(HttpPool.GLUE_TIMEOUT)));
    EventBus bus = null;
    if (settings.eventBus() != null && !settings.dryRun()) {
      ServiceClient<EventBridgeClient> service =
          withDefaultLogin(events, EventBridgeClient::builder, settings.eventBus(), deadline);
      bus = new EventBus(service.client(), service.caller(deadline), settings.eventBus());
    }
    return new Clients(
        s3Service.storage(deadline),
        new GlueCatalog(glueService.client(), glueService.caller(deadline), settings.catalogId()),
        bus,
        storage.directory(),
        new Lazy<>(() -> tagsOf(inCatalog, settings.catalogId(), deadline)),
        () -> callerOf(inCatalog, deadline.clock()));
  }

  private <S> S cached(
      Map<Identity, S> cache,
      Identity identity,
      Deadline deadline,
      BiFunction<AwsCredentialsProvider, @Nullable Region, S> make) {
    AwsCredentialsProvider credentials = providers.of(identity.login, identity.region, deadline);
    return cache.computeIfAbsent(identity, unused -> make.apply(credentials, identity.region));
  }

  /** LakeXpress's storage entries often name no region. With none at all, the SDK looks for one. */
  private Identity identityOf(CredentialsFile.Entry entry, CredentialsFile.Entry other) {
    Optional<String> region =
        Optional.ofNullable(entry.region())
            .or(() -> CredentialProviders.regionOf(entry.login()))
            .or(this::ownRegion)
            .or(() -> Optional.ofNullable(other.region()));
    return new Identity(entry.login(), region.map(Region::of).orElse(null));
  }

  /** A client with the function's own credentials, in the resource's region if it has an ARN. */
  private <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C>
      ServiceClient<C> withDefaultLogin(
          Map<Identity, ServiceClient<C>> cache,
          Supplier<B> builder,
          String resource,
          Deadline deadline) {
    Matcher arn = Pattern.compile("arn:[^:]+:[^:]+:([a-z0-9-]+):.*").matcher(resource);
    Optional<String> name = arn.matches() ? Optional.of(arn.group(1)) : ownRegion();
    return client(
        cache,
        builder,
        new Identity(new Login.DefaultChain(), name.map(Region::of).orElse(null)),
        deadline);
  }

  private <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C>
      ServiceClient<C> client(
          Map<Identity, ServiceClient<C>> cache,
          Supplier<B> builder,
          Identity identity,
          Deadline deadline) {
    return cached(
        cache,
        identity,
        deadline,
        (credentials, region) ->
            new ServiceClient<>(
                ServiceClient.build(
                    builder.get(), credentials, region, http.apply(HttpPool.SOCKET_TIMEOUT)),
                MAX_IN_FLIGHT));
  }

  private synchronized LakeFormationTags tagsOf(
      Identity identity, @Nullable String catalogId, Deadline deadline) {
    ServiceClient<LakeFormationClient> service =
        client(lakeFormation, LakeFormationClient::builder, identity, deadline);
    return new LakeFormationTags(service.client(), service.caller(deadline), catalogId);
  }

  /** STS is asked once and briefly, as a network may have no way to it. */
  private synchronized Optional<String> callerOf(Identity identity, TimeSource clock) {
    Deadline soon = Deadline.after(clock, Duration.ofSeconds(4));
    return callers.computeIfAbsent(
        identity,
        unused ->
            UnexpectedErrors.orEmpty(
                () -> {
                  ServiceClient<StsClient> sts =
                      client(new HashMap<>(), StsClient::builder, identity, soon);
                  return Optional.ofNullable(
                      sts.caller(soon)
                          .call(
                              "sts:GetCallerIdentity",
                              "the caller",
                              limit ->
                                  sts.client()
                                      .getCallerIdentity(
                                          request -> request.overrideConfiguration(limit)))
                          .arn());
                }));
  }

  private Optional<String> ownRegion() {
    return Stream.of("AWS_REGION", "AWS_DEFAULT_REGION")
        .map(name -> environment.getOrDefault(name, "").strip())
        .filter(region -> !region.isEmpty())
        .findFirst();
  }

  private CredentialsFile fromSecret(String id, Deadline deadline) {
    Instant now = deadline.clock().now();
    if (secret == null || !secret.id.equals(id) || secret.readAt.plus(SECRET_TTL).isBefore(now)) {
      ServiceClient<SecretsManagerClient> service =
          withDefaultLogin(secrets, SecretsManagerClient::builder, id, deadline);
      ServiceCaller.Call<byte[]> read = limit -> readSecret(service.client(), id, limit);
      byte[] bytes = service.caller(deadline).call("secretsmanager:GetSecretValue", id, read);
      secret = new Secret(id, CredentialsFile.parse("the secret " + id, bytes, environment), now);
    }
    return secret.file;
  }

  private static byte[] readSecret(
      SecretsManagerClient client, String id, AwsRequestOverrideConfiguration limit) {
    GetSecretValueResponse value;
    try {
      value = client.getSecretValue(r -> r.secretId(id).overrideConfiguration(limit));
    } catch (ResourceNotFoundException e) {
      throw ErrorCode.SETTING_INVALID
          .reject(
              "auth_secret is '%s', but Secrets Manager has no such secret. Check its id and"
                  + " region.",
              id)
          .withRequestId(e.requestId());
    }
    if (value.secretString() != null) {
      return value.secretString().getBytes(UTF_8);
    }
    if (value.secretBinary() != null) {
      return value.secretBinary().asByteArray();
    }
    throw IncompleteReplyException.unchecked("the reply contains no secret", value);
  }

  /** Ends the clients' timer threads. The function's own factory is never closed. */
  @Override
  public synchronized void close() {
    s3.values().forEach(each -> each.service().client().close());
    glue.values().forEach(each -> each.client().close());
    events.values().forEach(each -> each.client().close());
    secrets.values().forEach(each -> each.client().close());
    lakeFormation.values().forEach(each -> each.client().close());
  }
}
