package io.gluepublisher.config;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.gluepublisher.error.ErrorCode;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that select the credentials. */
public record AuthSettings(
    @JsonProperty("auth_file") @Nullable String file,
    @JsonProperty("auth_secret") @Nullable String secret,
    @JsonProperty("target_storage_id") @Nullable String storageEntry,
    @JsonProperty("publish_target") @Nullable String catalogEntry) {
  public AuthSettings {
    if (file != null && secret != null) {
      throw ErrorCode.SETTING_INVALID.reject("both auth_file and auth_secret are set. Keep one.");
    }
    if (Stream.of(file, secret).anyMatch(text -> text != null && text.contains("\""))) {
      // Later error messages would quote the value, and so print the credentials.
      throw ErrorCode.SETTING_INVALID.reject(
          "auth_file or auth_secret contains JSON. Give the file's path or the secret's id, not the content.");
    }
  }
}
