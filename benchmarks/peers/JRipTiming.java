// Time Weka's JRip once the JIT compiler is warm: java -cp weka.jar JRipTiming.java TABLE.arff
// The first column is the fold and the last the class. Prints the same JSON as timing.py.

import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import weka.classifiers.rules.JRip;
import weka.core.Instances;

public class JRipTiming {
  public static void main(String[] arguments) throws Exception {
    Instances all = new Instances(new FileReader(arguments[0]));
    all.setClassIndex(all.numAttributes() - 1);
    Instances training = new Instances(all, 0), test = new Instances(all, 0);
    for (int row = 0; row < all.numInstances(); row++) {
      (all.instance(row).value(0) == 0 ? test : training).add(all.instance(row));
    }
    training.deleteAttributeAt(0);
    test.deleteAttributeAt(0);
    double[] seconds = new double[4];
    int right = 0;
    for (int run = 0; run < seconds.length; run++) {
      long started = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      JRip model = new JRip();
      model.buildClassifier(training);
      right = 0;
      for (int row = 0; row < test.numInstances(); row++) {
        if (model.classifyInstance(test.instance(row)) == test.instance(row).classValue()) right++;
      }
      seconds[run] = (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - started) / 1e9;
    }
    Arrays.sort(seconds, 1, seconds.length);
    double accuracy = (double) right / test.numInstances();
    System.out.println("{\"seconds\": " + seconds[2] + ", \"result\": " + accuracy + "}");
  }
}
