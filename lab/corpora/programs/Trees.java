package programs;

/** Reference stores of every kind that a collector's barriers tell apart: null, fresh, into fields and arrays. */
public class Trees {
    static final class Node {
        final int key;
        final int priority;
        Node left;
        Node right;

        Node(int key) {
            this.key = key;
            this.priority = key * 0x9e3779b9;
        }
    }

    static Node[] recent = new Node[4];

    /** Inserts into a treap, and returns its new root. */
    static Node insert(Node root, int key) {
        if (root == null) return recent[key & 3] = new Node(key);
        if (key < root.key) {
            Node child = root.left = insert(root.left, key);
            if (child.priority <= root.priority) return root;
            root.left = child.right;
            child.right = root;
            return child;
        }
        if (key > root.key) {
            Node child = root.right = insert(root.right, key);
            if (child.priority <= root.priority) return root;
            root.right = child.left;
            child.left = root;
            return child;
        }
        return root;
    }

    static Node[] detach(Node node) {
        Node[] children = {node.left, node.right};
        node.left = null;
        node.right = null;
        return children;
    }

    static long dismantle(Node node, int depth) {
        if (node == null) return depth;
        Node[] children = detach(node);
        return dismantle(children[0], depth + 1) * 31 + node.key ^ dismantle(children[1], depth + 1) << 1;
    }

    public static void main(String[] args) {
        int seed = 1;
        for (int round = 0; round < 3; round++) {
            Node root = null;
            for (int i = 0; i < 600; i++) {
                seed = seed * 214013 + 2531011;
                root = insert(root, seed >>> 20);
            }
            System.out.println("root " + root.key + ", shape " + dismantle(root, 0) + ", last " + recent[round].key);
        }
    }
}
