package io.gluepublisher.common;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds what a mistyped word was meant to be. */
public final class Spelling {
  private static final int MAX_SUGGESTIONS = 3;

  private Spelling() {}

  /** A sentence to append, with a space before it; empty if nothing is near. */
  public static String suggestion(String typed, Collection<String> known) {
    return suggestion(nearest(typed, known));
  }

  public static String suggestion(List<String> meant) {
    return meant.isEmpty()
        ? ""
        : " Did you mean " + meant.stream().limit(MAX_SUGGESTIONS).collect(joining(" or ")) + "?";
  }

  /**
   * The words that the fewest slips lead to or, if that takes too many, those that start as typed.
   */
  public static List<String> nearest(String typed, Collection<String> known) {
    String word = plain(typed);
    int most = Math.min(3, (word.length() + 2) / 4);
    NavigableMap<Integer, List<String>> bySlips = new TreeMap<>();
    for (String each : new TreeSet<>(known)) {
      String other = plain(each);
      int slips = Math.abs(other.length() - word.length()) > most ? most + 1 : slips(word, other);
      if (slips <= most || (word.length() > 2 && other.startsWith(word))) {
        bySlips.computeIfAbsent(Math.min(slips, most + 1), unused -> new ArrayList<>()).add(each);
      }
    }
    return bySlips.isEmpty() ? List.of() : bySlips.firstEntry().getValue();
  }

  private static String plain(String word) {
    return word.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
  }

  /** A slip adds, drops or changes a letter, or swaps two. */
  private static int slips(String one, String other) {
    int[][] slips = new int[one.length() + 1][other.length() + 1];
    for (int i = 0; i <= one.length(); i++) {
      for (int j = 0; j <= other.length(); j++) {
        if (i == 0 || j == 0) {
          slips[i][j] = i + j;
          continue;
        }
        int changed = slips[i - 1][j - 1] + (one.charAt(i - 1) == other.charAt(j - 1) ? 0 : 1);
        slips[i][j] = Math.min(changed, 1 + Math.min(slips[i - 1][j], slips[i][j - 1]));
        if (i > 1
            && j > 1
            && one.charAt(i - 1) == other.charAt(j - 2)
            && one.charAt(i - 2) == other.charAt(j - 1)) {
          slips[i][j] = Math.min(slips[i][j], 1 + slips[i - 2][j - 2]);
        }
      }
    }
    return slips[one.length()][other.length()];
  }
}
