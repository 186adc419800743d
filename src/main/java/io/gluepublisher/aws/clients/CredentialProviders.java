package io.gluepublisher.aws.clients;

import io.gluepublisher.aws.CheckedCredentials;
import io.gluepublisher.aws.ConcurrencyLimiter;
import io.gluepublisher.aws.RetryableErrors;
import io.gluepublisher.aws.ServiceCaller;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.model.StsException;

/** Caches a provider for each login, so a role is assumed again only when its session ends. */
final class CredentialProviders {
  private final Map<Login, AwsCredentialsProvider> providers = new HashMap<>();
  private final Function<Duration, SdkHttpClient> http;
  private final Supplier<AwsCredentialsProvider> defaultChain;

  CredentialProviders(
      Function<Duration, SdkHttpClient> http, Supplier<AwsCredentialsProvider> defaultChain) {
    this.http = http;
    this.defaultChain = defaultChain;
  }

  /** Resolves the credentials now, so that a failure names the login and not some later call. */
  AwsCredentialsProvider of(Login login, @Nullable Region region, Deadline deadline) {
    AwsCredentialsProvider provider = providerOf(login, region);
    new ServiceCaller(new ConcurrencyLimiter(1), deadline)
        .call("fetching credentials", nameOf(login), limit -> provider.resolveCredentials());
    providers.put(login, provider);
    return provider;
  }

  private AwsCredentialsProvider providerOf(Login login, @Nullable Region region) {
    AwsCredentialsProvider known = providers.get(login);
    try {
      return known != null
          ? known
          : new CheckedCredentials(create(login, region), nameOf(login), e -> explain(login, e));
    } catch (PublishException e) {
      throw e;
    } catch (RuntimeException e) {
      throw explain(login, e);
    }
  }

  private static String nameOf(Login login) {
    if (login instanceof Login.Role role) {
      return "the role " + role.arn();
    }
    if (login instanceof Login.Profile profile) {
      return "the profile '" + profile.name() + "'";
    }
    return login instanceof Login.Keys
        ? "the credentials file's entry"
        : "the default provider chain";
  }

  private AwsCredentialsProvider create(Login login, @Nullable Region region) {
    if (login instanceof Login.Profile profile) {
      if (ProfileFile.defaultProfileFile().profile(profile.name()).isEmpty()) {
        throw ErrorCode.SETTING_INVALID.reject(
            "the profile '%s' is in neither of AWS's config and credentials files. Add it or, in"
                + " Lambda, use auth_mode role or keys.",
            profile.name());
      }
      return ProfileCredentialsProvider.create(profile.name());
    }
    if (login instanceof Login.Keys keys) {
      return StaticCredentialsProvider.create(
          keys.sessionToken() == null
              ? AwsBasicCredentials.create(keys.id(), keys.secret())
              : AwsSessionCredentials.create(keys.id(), keys.secret(), keys.sessionToken()));
    }
    if (login instanceof Login.Role role) {
      AwsCredentialsProvider source = providerOf(role.from(), region);
      StsClient sts =
          ServiceClient.build(
              StsClient.builder(), source, region, http.apply(HttpPool.SOCKET_TIMEOUT));
      // Lambda freezes background threads between invocations, so the refresh is synchronous.
      return StsAssumeRoleCredentialsProvider.builder()
          .asyncCredentialUpdateEnabled(false)
          .stsClient(sts)
          .refreshRequest(
              r ->
                  r.roleArn(role.arn())
                      .externalId(role.externalId())
                      .roleSessionName(role.sessionName()))
          .build();
    }
    return defaultChain.get();
  }

  static Optional<String> regionOf(Login login) {
    try {
      return login instanceof Login.Profile profile
          ? ProfileFile.defaultProfileFile()
              .profile(profile.name())
              .flatMap(found -> found.property("region"))
          : Optional.empty();
    } catch (RuntimeException e) {
      throw explain(login, e);
    }
  }

  private static PublishException explain(Login login, RuntimeException error) {
    // No message is quoted: one from STS can contain the external id, and one from a
    // credential_process or a malformed profile can contain a secret.
    String kind = error.getClass().getSimpleName();
    if (login instanceof Login.Role role) {
      return ErrorCode.ACCESS_DENIED.reject(
          "%s on %s was refused (%s). Allow it for the publisher's identity, and check the role's"
              + " trust policy and external_id.",
          "sts:AssumeRole",
          role.arn(),
          error instanceof StsException sts ? RetryableErrors.codeOf(sts) : kind);
    }
    return login instanceof Login.Profile profile
        ? ErrorCode.ACCESS_DENIED.reject(
            "the profile '%s' gives no credentials (%s). Check it with 'aws sts"
                + " get-caller-identity' or, for SSO, run 'aws sso login'.",
            profile.name(), kind)
        : ErrorCode.ACCESS_DENIED.reject(
            "no AWS credentials were found (%s). Set AWS_PROFILE or AWS's key variables, run 'aws"
                + " sso login', or give a credentials file with -a.",
            kind);
  }
}
