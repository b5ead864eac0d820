// Run Weka's JRip: java -cp weka.jar JRipRuns.java TABLE.arff [SEEDS]
// The table's first column is the fold, from 0 to 4, and the last is the class.
// Without SEEDS, this times fold 0 once the JIT compiler is warm, and prints the JSON of timing.py.
// With it, this prints the mean accuracy and number of rules over all folds and that many seeds.

import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import weka.classifiers.rules.JRip;
import weka.core.Instances;

public class JRipRuns {
  static final int FOLDS = 5;

  static class Fold {
    final Instances training, test;
    int right, rules;

    Fold(Instances all, int number) {
      training = new Instances(all, 0);
      test = new Instances(all, 0);
      for (int row = 0; row < all.numInstances(); row++) {
        (all.instance(row).value(0) == number ? test : training).add(all.instance(row));
      }
      training.deleteAttributeAt(0);
      test.deleteAttributeAt(0);
    }

    void fitAndTest(int seed) throws Exception {
      JRip model = new JRip();
      model.setSeed(seed);
      model.buildClassifier(training);
      rules = model.getRuleset().size() - 1; // without the default rule
      right = 0;
      for (int row = 0; row < test.numInstances(); row++) {
        if (model.classifyInstance(test.instance(row)) == test.instance(row).classValue()) right++;
      }
    }
  }

  static String timing(Instances all) throws Exception {
    Fold fold = new Fold(all, 0);
    double[] seconds = new double[4];
    for (int run = 0; run < seconds.length; run++) {
      long started = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      fold.fitAndTest(1);
      seconds[run] = (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - started) / 1e9;
    }
    Arrays.sort(seconds, 1, seconds.length);
    double accuracy = (double) fold.right / fold.test.numInstances();
    return "{\"seconds\": " + seconds[2] + ", \"result\": " + accuracy + "}";
  }

  static String quality(Instances all, int seeds) throws Exception {
    double right = 0, rules = 0;
    for (int number = 0; number < FOLDS; number++) {
      Fold fold = new Fold(all, number);
      for (int seed = 1; seed <= seeds; seed++) {
        fold.fitAndTest(seed);
        right += fold.right;
        rules += fold.rules;
      }
    }
    double accuracy = right / all.numInstances() / seeds;
    return "{\"accuracy\": " + accuracy + ", \"rules\": " + rules / FOLDS / seeds + "}";
  }

  public static void main(String[] arguments) throws Exception {
    Instances all = new Instances(new FileReader(arguments[0]));
    all.setClassIndex(all.numAttributes() - 1);
    boolean timed = arguments.length == 1;
    System.out.println(timed ? timing(all) : quality(all, Integer.parseInt(arguments[1])));
  }
}
