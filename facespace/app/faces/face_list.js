// The list of photographs. The browser draws only the rows in view, so thousands scroll smoothly.
export default {
  template: `
    <div class="face-list" role="listbox" aria-label="Photographs" tabindex="0"
         :aria-activedescendant="'face-' + place" @keydown="onKey">
      <div v-for="(row, index) in shown" :key="row.file" v-memo="[row, index, index === place]"
           :id="'face-' + index" class="face-row" role="option" :aria-selected="index === place"
           @click="choose(row)">
        <img v-if="row.picture" :src="row.picture" loading="lazy" alt="">
        <div v-else class="no-picture"></div>
        <div class="face-words">
          <div class="ellipsis">{{ row.face }}</div>
          <div class="caption ellipsis" :class="row.tone">{{ row.note }}</div>
        </div>
      </div>
      <div v-if="!shown.length" class="caption q-pa-md">No name holds that.</div>
    </div>`,
  props: { rows: Array, wanted: String, start: String },
  emits: ["chosen"],
  data: () => ({ chosenFile: null }),
  watch: { start: { handler: "mark", immediate: true } },
  computed: {
    shown() {
      const wanted = (this.wanted ?? "").trim().toLowerCase();
      return this.rows.filter((row) => `${row.face} ${row.file}`.toLowerCase().includes(wanted));
    },
    place() {
      return this.shown.findIndex((row) => row.file === this.chosenFile);
    },
  },
  methods: {
    choose(row) {
      this.mark(row.file);
      this.$emit("chosen", row.file);
    },
    mark(file) {
      this.chosenFile = file;
      this.$nextTick(() => this.$el?.children[this.place]?.scrollIntoView({ block: "nearest" }));
    },
    onKey(event) {
      const last = this.shown.length - 1;
      const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8, End: Infinity, Home: -Infinity };
      if (!(event.key in steps) || last < 0) return;
      event.preventDefault();
      this.choose(this.shown[Math.min(Math.max(this.place + steps[event.key], 0), last)]);
    },
  },
};
