// A slider, and a box to type its amount in. They hold the amount themselves, because a change in
// any of NiceGUI's own elements renders the whole page again, which would take longer than a face.
export default {
  template: `
    <div class="contents">
      <q-slider :model-value="amount" @update:model-value="slide" :disable="disabled"
                :min="scale.low" :max="scale.high" :step="scale.step" :aria-label="title"
                dense selection-color="transparent" track-size="3px" thumb-size="16px" />
      <label class="amount-box">
        <input ref="box" inputmode="decimal" :placeholder="scale.neutral ? 'all' : ''"
               :disabled="disabled" :aria-label="title + ', as a number'"
               @input="type" @change="showInBox">
        <span>{{ scale.unit }}</span>
      </label>
    </div>`,
  props: { title: String, scale: Object, start: Number, disabled: Boolean },
  emits: ["amount"],
  data() {
    return { amount: this.start };
  },
  mounted() {
    this.showInBox();
  },
  methods: {
    showInBox() {
      // A neutral place other than 0 stands for no number at all.
      const isNoNumber = this.scale.neutral !== 0 && this.amount === this.scale.neutral;
      this.$refs.box.value = isNoNumber ? "" : this.amount;
    },
    take(amount) {
      this.amount = amount;
      this.$emit("amount", amount);
    },
    slide(amount) {
      this.take(amount);
      this.showInBox();
    },
    type(event) {
      const { low, high, neutral } = this.scale;
      const text = event.target.value.trim().replace(",", ".").replace("−", "-");
      const typed = text === "" ? neutral : parseFloat(text);
      if (Number.isNaN(typed)) return;
      this.take(Math.min(Math.max(neutral ? Math.round(typed) : typed, low), high));
    },
    reset() {
      this.amount = this.scale.neutral;
      this.showInBox();
    },
  },
};
